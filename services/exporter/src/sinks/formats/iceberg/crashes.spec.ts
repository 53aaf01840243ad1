import fc from 'fast-check';
import type { Payload } from '../../destination';
import { KEPT } from './metadata';
import { filesOf, filesRead, type Objects, openTable, payloadOf, PERMIT, tableOf } from './table.fixture';

/** The process dies before the call, after it, or with it on its way; or it freezes, and wakes without its lane. */
const FAULTS = ['before', 'after', 'late', 'frozen'] as const;
type Fault = { kind: (typeof FAULTS)[number]; delay: number };

/** Lanes that deliver as the deliverer does, over a store whose calls fail by their number. */
class Simulation {
  calls = 0;
  readonly receipted: Payload[] = [];
  private delayed: { at: number; run(): unknown }[] = [];
  private readonly processes: Promise<unknown>[] = [];

  constructor(
    readonly objects: Objects,
    private readonly faults: Map<number, Fault>,
  ) {}

  /** Each attempt has other rows, as after a change of rules. With `withholds`, a second attempt has none. */
  async deliver(name: string, withholds: boolean) {
    const intents: Payload[] = [];
    for (let isDone = false; !isDone;) {
      const outcome = await this.inProcess(async (table, permit) => {
        for (const location of new Set(intents.map((intent) => intent.location))) {
          await table.recover(location);
          const found = await table.digest(location);
          if (found)
            return [
              intents.find((one) => one.location === location && one.contentHash === found.contentHash)!,
            ];
        }
        if (withholds && intents.length > 0) return [];
        const payload = await table.located(await payloadOf(name, 'x'.repeat(intents.length)));
        permit.check();
        intents.push(payload);
        return (await table.deliver(payload, permit)) ? [payload] : undefined;
      });
      this.receipted.push(...(outcome ?? []));
      isDone = outcome !== undefined;
    }
  }

  async settle() {
    this.faults.clear();
    this.delayed.splice(0).forEach(({ run }) => run());
    await Promise.all(this.processes);
  }

  private inProcess(
    work: (table: ReturnType<typeof openTable>, permit: typeof PERMIT) => Promise<Payload[] | undefined>,
  ) {
    return new Promise<Payload[] | undefined>((resolve, reject) => {
      let fate: Fault['kind'] | undefined;
      const check = () => {
        if (fate) throw new Error('The lease has ended.');
      };
      const table = openTable(this.objects, (call) => {
        if (fate && fate !== 'frozen') check();
        const fault = this.nextFault();
        if (!fault) return call.land();
        fate = fault.kind;
        resolve(undefined);
        const later = (run: () => unknown) => this.delayed.push({ at: this.calls + fault.delay, run });
        if (fate === 'frozen') return new Promise((wake) => later(() => wake(call.land())));
        if (fate === 'after') call.land();
        if (fate === 'late') later(call.land);
        return check();
      });
      this.processes.push(work(table, { ...PERMIT, check }).then(resolve, reject));
    });
  }

  private nextFault(): Fault | undefined {
    const due = this.delayed.filter(({ at }) => at <= this.calls);
    this.delayed = this.delayed.filter((one) => !due.includes(one));
    due.forEach(({ run }) => run());
    return this.faults.get(this.calls++);
  }
}

it.each([
  ['new', 0],
  ['full', KEPT + 1],
])('leaves a delivery to a %s table whole or absent after a crash at any call', async (_, age) => {
  const table = await tableOf(age);
  const smooth = new Simulation(new Map(table.objects), new Map());
  await smooth.deliver('a', false);
  const outcomes = new Set<number>();
  for (let call = 0; call < smooth.calls; call++) {
    for (const kind of ['before', 'after'] as const) {
      const run = new Simulation(new Map(table.objects), new Map([[call, { kind, delay: 0 }]]));
      await run.deliver('a', true);
      const expected = [...table.payloads, ...run.receipted];
      expect(await filesRead(run.objects)).toEqual(filesOf(expected));
      expect([...run.objects.keys()].filter((key) => key.includes('/data/'))).toHaveLength(expected.length);
      outcomes.add(run.receipted.length);
    }
  }
  expect(outcomes).toEqual(new Set([0, 1]));
});

it('holds exactly what has a receipt, whatever crashes, freezes or lands late', () => {
  const fault = fc.record({ kind: fc.constantFrom(...FAULTS), delay: fc.nat(40) });
  const faults = fc.array(fc.tuple(fc.integer({ min: 1, max: 16 }), fault), { minLength: 1, maxLength: 10 });
  const lanes = fc.array(fc.array(fc.boolean(), { minLength: 1, maxLength: 3 }), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.asyncProperty(lanes, faults, async (lanes, faults) => {
    let call = -1;
    const run = new Simulation(new Map(), new Map(faults.map(([gap, fault]) => [(call += gap), fault])));
    await Promise.all(
      lanes.map(async (batches, lane) => {
        for (const [at, withholds] of batches.entries()) await run.deliver(`p${lane}-${at}`, withholds);
      }),
    );
    await run.settle();
    // A hint that landed late is mended by the next delivery.
    await run.deliver('last', false);

    expect(await filesRead(run.objects)).toEqual(filesOf(run.receipted));
    const table = openTable(run.objects);
    for (const { location, contentHash } of run.receipted)
      expect(await table.digest(location)).toMatchObject({ contentHash });
  });
  return fc.assert(property, { seed: 1, numRuns: 150 });
});
