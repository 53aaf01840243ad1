import { SegmentReader, SegmentsChanged } from '@weir/shared/store/tables';
import { Claims } from '../../services/exporter/src/ledger/claims';
import { Ledger } from '../../services/exporter/src/ledger/ledger';
import { ErasureStore } from '../../services/policy/src/erasure-records/erasure-store';
import { Fence } from '../../services/policy/src/rules/fence';
import { PolicyStore } from '../../services/policy/src/rules/policy-store';
import { wrap } from './engine/virtual-globals';
import type { Race, World } from './world/world';

/** Counts the races that only Weir's own classes can tell of. Returns what undoes that. */
export function spyOnRaces(world: World): (() => void)[] {
  const { scheduler } = world;
  const leaders = new Map<string, unknown>();
  const intended = new WeakSet<object>();
  const count = async <Result>(race: Race, work: Promise<Result>, isHit: (result: Result) => unknown) => {
    const result = await work;
    if (isHit(result)) world.hit(race);
    return result;
  };
  return [
    wrap(Fence, 'hold', (real, args) =>
      count('rules changed between verdict and lease', real(...args), (granted) => !granted),
    ),
    wrap(PolicyStore, 'lock', (real, args) =>
      count('erasure held up a delivery', real(...args), ({ state }) => state.erasing.length > 0),
    ),
    wrap(ErasureStore, 'lead', (real, args) =>
      count('erasure taken over by another process', real(...args), (erasure) => {
        if (!erasure) return false;
        const before = leaders.get(erasure.id);
        leaders.set(erasure.id, scheduler.current);
        return before && before !== scheduler.current;
      }),
    ),
    wrap(Claims, 'take', (real, args) => count('two exporters wanted one lane', real(...args), (is) => !is)),
    wrap(Claims, 'renewIn', (real, args) =>
      count('lane taken from an exporter at work', real(...args), (isOwner) => !isOwner),
    ),
    wrap(Ledger, 'intend', (real, args) => {
      intended.add(args[1]);
      return real(...args);
    }),
    wrap(Ledger, 'record', async (real, args) => {
      const receipt = await real(...args);
      if (!receipt) world.hit('wholly withheld range passed');
      else if (!intended.has(args[1])) world.hit('object adopted after a lost receipt');
      return receipt;
    }),
    wrap(SegmentReader, 'open', async (real, args) => {
      // The rows have their verdicts, and are not read yet.
      await scheduler.sleep(world.ambushedMs());
      if (world.isStormy && world.random.chance(0.6))
        for (let waits = 0; waits < 20 && world.underWay.erasure > 0; waits++) await scheduler.sleep(500);
      return real(...args).catch((error: unknown) => {
        if (error instanceof SegmentsChanged)
          world.hit('rows erased between their verdict and their reading');
        throw error;
      });
    }),
  ];
}
