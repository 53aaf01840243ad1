import { IdPlaces } from './id-places';
import { isUserLine } from '../../rows/usage/mark';
import type { MarkedSegment, PlacedMark } from './marked-segment';
import { later, repliesAmong } from './same-message-id';
import { UserLines } from './user-lines';

/** Each reply once, as its last record. Hidden rows are skipped, so a shown copy of one counts instead. */
export function repliesByMessage(segments: MarkedSegment[]): PlacedMark[] {
  const places = new IdPlaces(segments.reduce((sum, { marks }) => sum + marks.length, 0));
  // Nearly every message has one request and one session, and then only its last record need be kept.
  const lasts: PlacedMark[] = [];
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
      const place = places.of(record.id);
      const before = lasts[place];
      if (!before) lasts.push(record);
      else if (tangled.has(place)) tangled.get(place)!.push(record);
      else if (isSameRequest(before, record)) lasts[place] = later(before, record);
      else tangled.set(place, [before, record]);
    }
  }
  const userLines = new UserLines(segments);
  for (const [place, records] of tangled) {
    const [first, ...others] = repliesAmong(records, userLines);
    lasts[place] = first!;
    for (const reply of others) lasts.push(reply);
  }
  return advice.size === 0 ? lasts : lasts.concat(lasts.flatMap((reply) => advice.get(reply) ?? []));
}

function isSameRequest(one: PlacedMark, other: PlacedMark): boolean {
  const isSameWriter =
    one.index.session === other.index.session && one.agent === other.agent && one.kind === other.kind;
  return isSameWriter && one.link !== 0 && one.link === other.link;
}
