import type { ReplyOf } from '@weir/shared/contracts/api';
import type { RouteName } from '@weir/shared/contracts/routes';
import { recordedHome, type Served, untilIdle } from '../recorded';
import { expectCount, medians, megabytes, report, type Scenario, seconds } from '../scenario';

const ABSENT_TEXT = 'in no transcript';

/** The calls behind the console's pages, and reading rows back. Meant for `--mb 1000`. */
export const query: Scenario = async (scratch, options) => {
  const { machine, corpus, runRows, workDirectory, serve } = await recordedHome(scratch, options);
  const ruled = `${workDirectory}/billing`;
  await serve(async (served) => {
    await untilIdle(served);
    const { directories } = await get<'listDirectories'>(served, 'directories');
    const withheld = directories.reduce((sum, one) => sum + one.withheld, 0);
    expectCount('rows withheld', withheld, corpus.privateLines);
    const allowed = corpus.lines + runRows - corpus.privateLines;
    expectCount('rows to send', (await get<'previewSink'>(served, 'sinks/out/preview')).rows, allowed);
    const { sessions } = await get<'listSessions'>(served, 'sessions?limit=200');
    const unruled = sessions.filter(({ cwd }) => cwd !== ruled);
    const { session, rows } = unruled.reduce((largest, one) => (one.rows > largest.rows ? one : largest));

    const searches = [
      'sessions',
      'sessions?grep=commit',
      `sessions?grep=${ABSENT_TEXT}`,
      `sessions/${session}`,
    ];
    const others = ['status', 'deliveries', 'receipts?limit=50', 'runs', 'retention'];
    report('GET /v1/', 'as it is', 'after a new rule');
    for (const path of ['directories', 'sinks/out/preview', ...searches, ...others]) {
      const { same, changed } = await medians(() => timeCalls(served, path, ruled));
      report(path.replace(session, '{id}'), seconds(same), seconds(changed));
    }

    const { read, scan, cpu } = await medians(async () => {
      const read = await machine.weir('rows', '--session', session);
      expectCount('rows of the session', read.stdout.split('\n').length - 1, rows);
      const cpuBefore = await served.cpuSeconds();
      const scan = await machine.weir('rows', '--grep', ABSENT_TEXT, '--include-local-only');
      expectCount('bytes found', scan.stdout.length, 0);
      return { read: read.seconds, scan: scan.seconds, cpu: (await served.cpuSeconds()) - cpuBefore };
    });
    report('weir rows --session', seconds(read), `${rows} rows`);
    report(
      'weir rows --grep',
      seconds(scan),
      `${megabytes(corpus.bytes / scan)}/s`,
      `${seconds(cpu)} of CPU`,
    );
  });
};

async function get<Name extends RouteName>({ call }: Served, path: string): Promise<ReplyOf<Name>> {
  return JSON.parse((await call('GET', `/v1/${path}`)).text) as ReplyOf<Name>;
}

async function timeCalls(
  { call }: Served,
  path: string,
  ruled: string,
): Promise<Record<'same' | 'changed', number>> {
  const time = async (): Promise<number> => (await call('GET', `/v1/${path}`)).seconds;
  const rule = { kind: 'directory', target: ruled };
  const same = await time();
  await call('PUT', '/v1/policy/rules', { ...rule, class: 'local-only' });
  const changed = await time();
  await call('DELETE', `/v1/policy/rules?${new URLSearchParams(rule).toString()}`);
  return { same, changed };
}
