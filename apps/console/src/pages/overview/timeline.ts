import type { Bucket, DeliveryPoint } from '@weir/shared/contracts/api';

const BUCKET_MS: Record<Bucket, number> = { minute: 60_000, hour: 3_600_000, day: 86_400_000 };
const FEWEST_POINTS = 30;
const MOST_POINTS = 400;

/** A point for every bucket up to now, so that a pause shows as a gap. A long silence at the end is cut short. */
export function timeline(points: DeliveryPoint[], bucket: Bucket, now: number): DeliveryPoint[] {
  const length = BUCKET_MS[bucket];
  const slotOf = (time: number): number => Math.floor(time / length);
  const bySlot = new Map(points.map((point) => [slotOf(Date.parse(point.at)), point]));
  const slots = [...bySlot.keys()];
  const oldest = slots[0] ?? slotOf(now);
  const last = Math.max(slots.at(-1) ?? oldest, Math.min(slotOf(now), oldest + MOST_POINTS));
  const first = Math.min(oldest, last - FEWEST_POINTS + 1);
  return Array.from(
    { length: last - first + 1 },
    (_, at) =>
      bySlot.get(first + at) ?? {
        at: new Date((first + at) * length).toISOString(),
        rows: 0,
        withheld: 0,
        bytes: 0,
      },
  );
}
