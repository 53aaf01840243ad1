import { isUserLine } from '../../rows/usage/mark';
import type { MarkedSegment, PlacedMark } from './marked-segment';
import { later, repliesAmong } from './same-message-id';
import { UserLines } from './user-lines';

/** Each reply once, as its last record. Hidden rows are skipped, so a shown copy of one counts instead. */
export function repliesByMessage(segments: MarkedSegment[]): PlacedMark[] {
  // Nearly every message has one request and one session, and then only its last record need be kept.
  const lasts = new Map<number, PlacedMark>();
  const tangled = new Map<number, PlacedMark[]>();
  const advice = new Map<PlacedMark, PlacedMark[]>();
  for (const { marks, shown } of segments) {
    let record: PlacedMark | undefined;
    for (const mark of marks) {
      if (!shown[mark.scope] || isUserLine(mark.kind)) continue;
      if (mark.kind === 'advice') {
        if (!advice.get(record!)?.push(mark)) advice.set(record!, [mark]);
        continue;
      }
      record = mark;
      const { id } = record;
      const before = lasts.get(id);
      if (!before) lasts.set(id, record);
      else if (tangled.has(id)) tangled.get(id)!.push(record);
      else if (isSameRequest(before, record)) lasts.set(id, later(before, record));
      else tangled.set(id, [before, record]);
    }
  }
  const userLines = new UserLines(segments);
  for (const id of tangled.keys()) lasts.delete(id);
  const replies = [...lasts.values()].concat(
    [...tangled.values()].flatMap((records) => repliesAmong(records, userLines)),
  );
  return advice.size === 0 ? replies : replies.concat(replies.flatMap((reply) => advice.get(reply) ?? []));
}

function isSameRequest(one: PlacedMark, other: PlacedMark): boolean {
  const isSameWriter =
    one.index.session === other.index.session && one.agent === other.agent && one.kind === other.kind;
  return isSameWriter && one.link !== 0 && one.link === other.link;
}
