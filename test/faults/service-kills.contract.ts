import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceName } from '@weir/shared/contracts/routes';
import { Random } from '../../bench/corpus/random';
import { DIARY, type Mode, newScene, row, WORK } from '../promises/scene';
import { eventually } from '../support';

const SEED = Number(process.env.WEIR_TEST_SEED ?? 1);
const SENDERS = ['a', 'b', 'c', 'd'];

/** Kills each victim in turn, while senders post rows, repeat what failed, and ask for exports. */
export function describeServiceKills(mode: Mode, victims: ServiceName[]) {
  it(`4. leaves each allowed row once, in order, after kill -9 under load (seed ${SEED})`, async () => {
    const random = new Random(SEED);
    const scene = await newScene(mode);
    await scene.restrict(DIARY);
    await scene.addSink();
    const allowed: string[] = [];
    const counts = { posted: 0, exported: 0, broken: 0 };
    let isLoaded = true;

    const persist = (work: () => Promise<unknown>) =>
      eventually(() => work().catch((error) => (counts.broken++, Promise.reject(error))));
    async function send(session: string) {
      for (let turn = 0; isLoaded; turn++, counts.posted++) {
        const id = `${session} ${turn}`;
        const rows = [row(WORK, id, { id, session }), row(DIARY, 'canary', { id: `${id}!`, session })];
        await persist(() => scene.post(...rows));
        allowed.push(id);
      }
    }
    async function keepExporting() {
      for (; isLoaded; counts.exported++) await persist(scene.export);
    }
    const load = Promise.all([...SENDERS.map(send), keepExporting()]);

    async function untilAtWork() {
      const before = { ...counts };
      await eventually(() => {
        expect(counts.posted).toBeGreaterThan(before.posted + 2 * SENDERS.length);
        expect(counts.exported).toBeGreaterThan(before.exported + 1);
      });
    }
    try {
      for (const victim of victims) {
        await untilAtWork();
        await sleep(random.below(300));
        const { broken } = counts;
        // Down until a request has broken: a question can outwait a quick restart, and then nothing is tried.
        await mode.crash(victim, () => eventually(() => expect(counts.broken).toBeGreaterThan(broken)));
      }
      await untilAtWork();
    } finally {
      isLoaded = false;
      await load;
    }

    await scene.caughtUp();
    await scene.expectExactly(allowed);
    const inSessions = (texts: string[]) =>
      SENDERS.map((session) => texts.filter((text) => text[0] === session));
    expect(inSessions(scene.texts())).toEqual(inSessions(allowed));
    expect(await scene.status()).toMatchObject({ rows: allowed.length, withheld: allowed.length });
  });
}
