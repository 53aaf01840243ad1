import type { ErasurePreview } from '@weir/shared/contracts/api';
import {
  aboutCopies,
  type Delivery,
  erasureRemarks,
  POSSIBLE_COPIES,
  SAW_IT,
  whereIs,
} from '@weir/shared/contracts/wording/erasure';
import { capped, counted, grouped } from '../terminal/text';

export function describeErasure(
  verb: 'Would erase' | 'This will erase' | 'Erased',
  record: ErasurePreview,
): string[] {
  const { rows = 0, ...others } = record.erased;
  const isDone = verb === 'Erased';
  return [
    `${verb} ${counted(rows, 'row')}.`,
    ...capped(record.directories ?? [], ({ dir, rows }) => `  ${grouped(rows)} in ${dir ?? 'no directory'}`),
    ...Object.entries(others).map(([name, count]) => `  ${name}: ${grouped(count)}`),
    ...section(
      isDone
        ? 'Their tokens and sign-ins are revoked:'
        : 'Their tokens and sign-ins will be revoked, also one that you are using:',
      record.revoked,
      ({ id, role, isSignIn }) => `${id} (${role}${isSignIn ? ', a sign-in' : ''})`,
    ),
    ...erasureRemarks(record, isDone),
    ...section(
      'These directories in it have a "full" rule, so their rows are left. "weir erase --dir" takes each by name:',
      record.openDirectories,
      String,
    ),
    ...section(
      `These sessions saw what is in the directory, and their later rows may repeat that. ${SAW_IT}`,
      record.afterPrivate,
      ({ session, rows }) => `${session}: ${counted(rows, 'row')}`,
    ),
    ...(record.afterPrivate ? ['"weir erase --session ID" erases the whole of one.'] : []),
    ...section('Weir cannot erase the copies in your storage, which are in:', record.copies, delivered),
    ...section(
      'These deliveries were cut short, and may have left copies too:',
      record.unconfirmed,
      delivered,
    ),
    ...section(`${POSSIBLE_COPIES}:`, record.possibleCopies, delivered),
    ...aboutCopies(record),
  ];
}

function delivered(delivery: Delivery): string {
  return `${delivery.sink}: ${whereIs(delivery)}`;
}

function section<Item>(
  heading: string,
  items: Item[] | undefined,
  describe: (item: Item) => string,
): string[] {
  return items?.length ? [heading, ...capped(items, (item) => `  ${describe(item)}`)] : [];
}
