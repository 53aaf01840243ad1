import { counted } from '..';
import type { ErasureRecord } from '../../api';

export type Delivery = NonNullable<ErasureRecord['unconfirmed']>[number];

export const POSSIBLE_COPIES =
  'These deliveries hold rows that had expired or been erased before. Weir cannot tell whether this erasure would have covered them';

export const SAW_IT =
  'Those are left, and stay withheld. Any that were delivered are listed when their session is erased.';

const INCOMPLETE: Record<NonNullable<ErasureRecord['incomplete']>[number], string> = {
  restored: 'what was delivered that its restored or rebuilt database has no receipt for',
  'workspace-erased': 'what was delivered before the workspace was erased, as the receipts went with it',
  'not-searched': 'from this record whether rows that had expired or been erased before were delivered',
};

/** The file, or for a sink that writes none, what its receiver can find the rows by. */
export function whereIs({ kind, location, exportId, deliveredAt }: Delivery): string {
  const when = deliveredAt ? ` at ${deliveredAt}` : '';
  if (kind === 'webhook') return `the request to ${location}${when}, with the Idempotency-Key ${exportId}`;
  if (kind === 'forward') return `rows forwarded to ${location}${when}; erase them in that Weir too`;
  if (kind === 'kafka') return `messages sent to ${location}${when}, keyed by their session`;
  return kind ? `the delivery ${exportId} to ${location}${when}` : location;
}

/** That there are no copies is said only if every delivery could be checked. */
export function aboutCopies({
  copies,
  unconfirmed = [],
  possibleCopies = [],
  incomplete = [],
}: ErasureRecord): string[] {
  if (incomplete.length > 0) return incomplete.map((reason) => `Weir cannot tell ${INCOMPLETE[reason]}.`);
  const listed = copies.length + unconfirmed.length + possibleCopies.length;
  return listed === 0 ? ['No sink has been sent any of it.'] : [];
}

/** What else an erasure does, or leaves. */
export function erasureRemarks(
  { leavesNoAdmin, isOperator, damagedRows, late = {} }: ErasureRecord,
  isDone: boolean,
): string[] {
  const noAdmin = isDone
    ? 'The workspace has no admin token left. The operator makes one with "weir token create --role admin".'
    : "That includes the workspace's last admin token, so only the operator can do this.";
  return [
    damagedRows &&
      `${counted(damagedRows, 'row')} of these ${isDone ? 'went' : 'would go'} because they are damaged, and Weir cannot tell them from those that match.${isDone ? '' : ' "weir doctor --repair" may save them first.'}`,
    leavesNoAdmin && noAdmin,
    isOperator &&
      "This is also the operator's name. The operator's token stays, and new work is recorded under it.",
    late.dropped && `Rows that came while it ran, and were dropped as later ones will be: ${late.dropped}.`,
    late.left && `Rows that came while it ran, and are left: ${late.left}. Erase again to remove them.`,
  ].filter((remark) => typeof remark === 'string');
}
