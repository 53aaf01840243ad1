import { randomBytes } from 'node:crypto';
import { Problem } from '@weir/shared/contracts/problems';
import { holdSink, type Restore, type Sink, type SinkEvent, type Sinks } from './sink';

/** It sorts after the digits of a first era's names and after earlier eras, and no two restores share it. */
function newEra(now: Date): string {
  return `r${now.toISOString().replace(/\D/g, '').slice(0, 14)}${randomBytes(4).toString('hex')}`;
}

export function newRestore(now: Date): Restore {
  return { era: newEra(now), at: now.toISOString() };
}

export function holdSinks({ live }: Sinks, now: Date): SinkEvent[] {
  const restore = newRestore(now);
  return [
    { type: 'store-restored', actor: 'restore', restore },
    ...live.map((sink) => holdSink(sink, restore)),
  ];
}

export function sinkHeld({ name }: Sink): Problem {
  return new Problem(
    409,
    'restored',
    "Weir's data was restored, copied or lost, and it may have forgotten rules, erasures and deliveries. " +
      `Run "weir restore review", and then "weir sink resume ${name}".`,
  );
}
