import { utimesSync } from 'node:fs';
import { CHECKED_SEGMENTS } from '../../services/exporter/src/reports/held-report';
import { embeddedMode } from '../promises/modes';
import { claudeAgent } from './conversation.fixture';
import { Desk } from './desk.fixture';
import { releaseContract } from './release.contract';

const mode = embeddedMode();

releaseContract(mode);

describe('on a laptop', () => {
  let desk: Desk;
  beforeEach(async () => {
    desk = new Desk(mode.deployment, await mode.deployment.tenant());
  });

  async function release(id: string) {
    const { ticket } = await desk.api.call('GET', `/v1/sessions/${id}/release`);
    return desk.api.call('POST', `/v1/sessions/${id}/release`, { ticket });
  }

  it('holds a transcript with no directory, its title too, until it is released', async () => {
    const claude = claudeAgent('/unused');
    const file = desk.write([
      { ...claude.prompt(desk.mark('full')), cwd: undefined },
      claude.title(desk.mark('full')),
    ]);
    // A fresh file may yet name its directory.
    utimesSync(file, 1, 1);
    await desk.import(file);
    expect((await desk.ship()).withheldBy).toEqual({ 'no-directory': 2 });
    await release(claude.id);
    expect((await desk.ship()).marks).toEqual(desk.marksOf('full'));
  });

  it('keeps a release when the transcript is read again', async () => {
    const claude = claudeAgent(desk.mkdir('shop'));
    const diary = desk.marker('diary', 'local-only');
    const { file } = await desk.record([
      ...claude.read(`${diary}/tuesday.md`, desk.mark('local-only')),
      claude.say(desk.mark('full')),
    ]);
    await release(claude.id);
    await desk.record([claude.prompt(desk.mark('local-only'))], file);
    await desk.import(file, true);
    await desk.expectMarksKept();
  });

  it('checks only a part of a large store, says so, and still finds what a sink has held', async () => {
    await desk.rule('/diary', 'local-only');
    const row = (session: string, paths?: string[]) => ({ session, cwd: '/shop', paths, data: 1 });
    await desk.api.postRows([row('old', ['/diary/a']), row('old')]);
    await desk.ship();
    await desk.api.postRows(Array.from({ length: CHECKED_SEGMENTS + 1 }, (_, at) => row(`new-${at}`)));
    expect((await desk.tenant.weir.run('status')).stdout).toContain('At least 1 session is held');
  });
});
