import type { Verdict } from '@weir/shared/contracts/privacy';
import { GrowingTimeline } from '../../services/capture/src/store/append/growing-timeline';
import { KnownRows } from '../../services/capture/src/store/append/known-rows';
import { SegmentWriter } from '@weir/shared/store/tables';
import { Deliverer } from '../../services/exporter/src/delivery/deliverer';
import { RuleLeases as ExportersFence } from '../../services/exporter/src/delivery/rule-leases';
import { Ledger } from '../../services/exporter/src/ledger/ledger';
import { Destinations } from '../../services/exporter/src/sinks/destinations';
import { Fence } from '../../services/policy/src/rules/fence';
import { PolicyStore } from '../../services/policy/src/rules/policy-store';
import { PolicyAnswers } from '../../services/policy/src/rules/policy-answers';
import { wrap } from './engine/virtual-globals';

/** A mistake that the simulation must notice, put into the real class. */
export interface Bug {
  /** The violation that counts as catching it. */
  shows: string;
  /** Returns what takes it out again. */
  plant(): () => void;
}

const nothing = async (): Promise<undefined> => undefined;

export const BUGS: Record<string, Bug> = {
  'commit-before-delivery': {
    shows: 'lost',
    plant() {
      const { deliver } = Deliverer.prototype;
      return wrap(Deliverer, 'deliver', async (_, args, deliverer) => {
        const receipt = await deliverer['ledger'].record(args[0], args[1]);
        const ledger = { value: { intend: nothing, record: nothing, intents: async () => [] } };
        await deliver.apply(Object.create(deliverer, { ledger }), args);
        return receipt;
      });
    },
  },
  'no-advance-past-withheld-tail': {
    shows: 'watermark-stuck',
    plant: () =>
      wrap(Deliverer, 'deliver', async (real, args) => (args[1].receipt ? real(...args) : undefined)),
  },
  'cached-verdict': {
    shows: 'past-rule',
    // Each subject keeps its first verdict. The version is fresh, so the lease cannot tell.
    plant() {
      const cache = new Map<string, Verdict>();
      return wrap(PolicyAnswers, 'verdicts', async (real, [question]) => {
        const answer = await real(question);
        if (question.alone) return answer;
        const verdicts = question.subjects.map((subject, at) => cache.get(subject) ?? answer.verdicts[at]!);
        question.subjects.forEach((subject, at) => cache.set(subject, verdicts[at]!));
        return { ...answer, verdicts };
      });
    },
  },
  'exposure-ends-with-its-request': {
    shows: 'past-exposure',
    // A scope counts only the steps that came with it.
    plant: () =>
      wrap(GrowingTimeline, 'take', (real, args, timeline) => {
        real(...args);
        if (!timeline.added.some(({ shown }) => shown))
          for (const scope of args[0].index.scopes) scope.step = undefined;
      }),
  },
  'exposure-reaches-back': {
    shows: 'lost',
    plant: () =>
      wrap(GrowingTimeline, 'take', (real, args) => {
        real(...args);
        for (const scope of args[0].index.scopes) scope.step = Number.MAX_SAFE_INTEGER;
      }),
  },
  'exposure-erased-with-its-row': {
    shows: 'past-exposure',
    plant: () =>
      wrap(SegmentWriter, 'saveFacts', (real, args) => {
        for (const { steps = [] } of args[1].values()) for (const step of steps) step.erasedShown = undefined;
        return real(...args);
      }),
  },
  'no-lease': { shows: 'past-rule', plant: () => wrap(Fence, 'hold', async () => true) },
  'rule-does-not-wait': { shows: 'past-rule', plant: () => wrap(Fence, 'waitForLeasesBefore', nothing) },
  'permit-never-ends': {
    shows: 'past-rule',
    plant: () =>
      wrap(ExportersFence, 'write', (real, [rules, renewClaim, work]) =>
        real(rules, renewClaim, () => work({ signal: new AbortController().signal, check() {} })),
      ),
  },
  'no-adoption': {
    shows: 'watermark-stuck',
    plant: () => wrap(Deliverer, 'adoptOrphans', (_, [lane], deliverer) => deliverer['ledger'].intents(lane)),
  },
  'no-intent': { shows: 'watermark-stuck', plant: () => wrap(Ledger, 'intend', nothing) },
  'doubtful-request-forgotten': {
    shows: 'copy-unlisted',
    plant: () =>
      wrap(Ledger, 'intend', async (real, [lane, pass, canBeReadBack]) =>
        pass.backfill && !canBeReadBack ? undefined : real(lane, pass, true),
      ),
  },
  'late-object-not-shut-out': {
    shows: 'doubled',
    plant: () =>
      wrap(Destinations, 'open', (real, args) => Object.assign(real(...args), { mayLandLate: false })),
  },
  'no-duplicate-check': { shows: 'doubled', plant: () => wrap(KnownRows, 'save', nothing) },
  'erased-rows-forgotten': {
    shows: 'past-erasure',
    plant: () => wrap(KnownRows, 'erasedIn', () => () => false),
  },
  'erasure-does-not-hold': {
    shows: 'copy-unlisted',
    plant: () =>
      wrap(PolicyStore, 'lock', async (real, args) => {
        const { state, ...rest } = await real(...args);
        return { ...rest, state: { ...state, erasing: [] } };
      }),
  },
};
