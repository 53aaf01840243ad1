import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../bench/corpus/random';
import type { Row } from '../checker';
import type { Api } from '../support/client';
import { claudeSession, jsonLines } from '../support/transcripts';
import { FORMATS, jsonRows } from './readers';
import type { User } from './user';

export const [SHOP, DIARY] = ['/work/shop', '/work/diary'];
export const CANARY = 'canary';

/** All that was given to Weir. */
export interface Scene {
  /** A transcript's row has its line's `uuid` for its id. */
  rows: Row[];
  erasedSession: string;
  /** The ids of the rows that are in no transcript and no sink, so that the database has their only copy. */
  onlyCopies: Set<string>;
}

export function withOwnId(row: Row): Row {
  return { ...row, id: (row.data as { uuid?: string }).uuid ?? row.id };
}

export const targetOf = (user: User, format: string): string => join(user.root, 'targets', format);

/**
 * A home that has delivered twice to three sinks, and has a backlog and lines still to import. Its transcripts, which
 * stay, hold a private canary and an erased one.
 */
export async function buildScene(user: User): Promise<Scene> {
  const random = new Random(1);
  const folder = join(user.root, '.claude/projects/work');
  mkdirSync(folder, { recursive: true });
  const [open, other, secret, erased] = [1, 2, 3, 4].map(() => random.uuid()) as [
    string,
    string,
    string,
    string,
  ];
  const rows: Row[] = [];

  const write = (session: string, cwd: string, text: string, lines: number): void => {
    const written = Array.from({ length: lines }, () =>
      claudeSession(session).user(cwd, `${text} ${random.string(random.size(600), 'abcdefgh ')}`, {
        uuid: random.uuid(),
      }),
    );
    appendFileSync(join(folder, `${session}.jsonl`), jsonLines(written));
    rows.push(...written.map((data) => ({ id: data.uuid, source: 'claude-code', session, cwd, data })));
  };
  const writeAll = (): void => {
    write(open, SHOP, 'open', 40);
    write(other, SHOP, 'open', 1);
    write(secret, DIARY, `private ${CANARY}`, 5);
  };
  const post = async (api: Api): Promise<Row[]> => {
    const posted = [SHOP, SHOP, DIARY].map((cwd) => ({
      id: random.uuid(),
      source: 'reviewer',
      session: `review in ${cwd}`,
      cwd,
      data: { text: cwd === DIARY ? `private ${CANARY}` : 'open' },
    }));
    await api.postRows(posted);
    rows.push(...posted);
    return posted;
  };

  return user.whileOpen(async (api) => {
    await user.json('policy', 'set', DIARY, 'local-only');
    for (const format of FORMATS)
      await user.json('sink', 'add', format, targetOf(user, format), '--format', format, '--yes');
    write(erased, SHOP, `erased ${CANARY}`, 5);
    await user.json('import');
    await user.json('erase', '--session', erased, '--yes');
    await recordRun(api());
    rows.push(...jsonRows((await user.run('rows', '--source', 'agentenv')).stdout));
    const posted: Row[] = [];
    for (const command of ['sync', 'sync', 'import']) {
      writeAll();
      const latest = await post(api());
      posted.push(...latest.filter(({ cwd }) => cwd === DIARY || command === 'import'));
      await user.json(command);
    }
    writeAll();
    return { rows, erasedSession: erased, onlyCopies: new Set(posted.map(({ id }) => id)) };
  });
}

/** What the owner does from memory, when told that Weir has lost its rules, erasures and sinks. */
export function setUpAgain(user: User, { erasedSession }: Scene): string[] {
  return [
    `weir policy set ${DIARY} local-only`,
    `weir erase --session ${erasedSession}`,
    'weir policy default full',
    ...FORMATS.map((format) => `weir sink add ${format} "${targetOf(user, format)}" --format ${format}`),
  ];
}

async function recordRun(api: Api): Promise<void> {
  const post = (path: string, body: object): Promise<Record<string, string>> =>
    api.call('POST', `/v1/${path}`, body);
  const pack = await post('packs', { name: 'guess', version: '1', content: { highest: 100 } });
  const manifest = await post('manifests', {
    name: 'guessing',
    version: '1',
    packs: [pack.digest],
    spec: {},
  });
  const run = await post('runs', { manifest: manifest.digest, agent: 'bisect', cwd: SHOP });
  const episode = await post(`runs/${run.id}/episodes`, { task: 'guess' });
  const step = { executionId: 1, action: 50, observation: 'right', reward: 1 };
  await api.request('POST', `/v1/episodes/${episode.id}/steps`, step, {
    'weir-authority': episode.authority!,
  });
  await post(`episodes/${episode.id}/end`, {});
  await post(`runs/${run.id}/end`, {});
  await post(`runs/${run.id}/exports`, { sink: 'jsonl' });
}
