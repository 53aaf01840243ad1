import { claudeSession } from '../support';
import { type Desk, useDesks } from './desk.fixture';

const openDesk = useDesks();
let desk: Desk;
let work: string;
beforeEach(async () => {
  desk = await openDesk();
  work = desk.mkdir('work');
});

/** Twice before, so that the second answer comes from what the first has kept. */
async function expectHiddenAfter(change: () => unknown) {
  const isShown = async () => (await desk.api.request('GET', '/v1/rows')).text.includes('canary');
  expect([await isShown(), await isShown()]).toEqual([true, true]);
  await change();
  expect(await isShown()).toBe(false);
}

describe('a query that is asked again', () => {
  it('obeys a marker that was written in between', async () => {
    await desk.record([claudeSession().user(work, 'canary')]);
    await expectHiddenAfter(() => desk.marker('work', 'local-only'));
  });

  it('hides a title once its session has been to an ignored place, which stores no row', async () => {
    const claude = claudeSession();
    const { file } = await desk.record([claude.user(work, 'hello'), claude.title('canary')]);
    await expectHiddenAfter(() => desk.record([claude.user(desk.marker('vault'), 'hello')], file));
  });

  it('hides a summary once a private session turns out to hold its message too', async () => {
    const [open, closed, summarising] = [claudeSession(), claudeSession(), claudeSession()];
    const leaf = open.user(work, 'hello');
    await desk.record([leaf]);
    await desk.record([summarising.summary('canary', leaf.uuid), summarising.user(work, 'hello')]);
    const copy = closed.user(desk.marker('vault'), 'hello', { uuid: leaf.uuid });
    await expectHiddenAfter(() => desk.record([copy]));
  });

  it('hides earlier rows once their session names a private origin', async () => {
    const fork = claudeSession();
    await desk.rule('origin', 'local-only', 'session');
    const { file } = await desk.record([fork.user(work, 'canary')]);
    const later = fork.user(work, 'hello', { forkedFrom: { sessionId: 'origin' } });
    await expectHiddenAfter(() => desk.record([later], file));
  });
});
