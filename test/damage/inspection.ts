import { readFileSync } from 'node:fs';
import { check, type Event, type Row } from '../checker';
import { filesUnder } from '../support/directory';
import { FORMATS, jsonRows, parquetRows, readTarget } from './readers';
import { CANARY, DIARY, type Scene, targetOf, withOwnId } from './scene';
import { Finding, type User } from './user';

const at = (instant: number): { begun: number; ended: number } => ({ begun: instant, ended: instant });

/** In any file of a target, whether or not a reader would find it. */
export async function checkNoLeak(user: User): Promise<void> {
  for (const path of FORMATS.flatMap((format) => filesUnder(targetOf(user, format)))) {
    const rows = path.endsWith('.parquet') ? await parquetRows(path).catch(() => []) : [];
    if (readFileSync(path).includes(CANARY) || JSON.stringify(rows.map(({ data }) => data)).includes(CANARY))
      throw new Finding(`${path} holds a canary.`);
  }
}

/** Holds the targets and the query read to the scene. Gives the ids of the rows that one of them lacks. */
export async function missingRows(user: User, scene: Scene): Promise<Set<string>> {
  const { sinks } = await user.json<{ sinks: { name: string; backlog: number }[] }>('status');
  const query = async (...flags: string[]): Promise<Row[]> => {
    const { status, stdout } = await user.run('rows', ...flags);
    if (status !== 0) throw new Finding('"weir rows" failed.');
    return jsonRows(stdout).map(withOwnId);
  };
  const events: Event[] = [
    { type: 'rule', kind: 'directory', target: DIARY, class: 'local-only', outcome: 'returned', ...at(1) },
    { type: 'post', rows: scene.rows, outcome: 'acknowledged', ...at(2) },
    { type: 'erasure', kind: 'session', target: scene.erasedSession, outcome: 'returned', ...at(3) },
    { type: 'delivery', sink: 'query', id: 'weir rows', rows: await query(), ...at(4) },
  ];
  for (const sink of FORMATS) {
    const objects = await readTarget(sink, targetOf(user, sink)).catch((error: Error) => {
      throw new Finding(`The ${sink} target cannot be read: ${error.message}`);
    });
    for (const [id, rows] of objects)
      events.push({ type: 'delivery', sink, id, rows: rows.map(withOwnId), ...at(4) });
  }
  const names = ['query', ...FORMATS];
  for (const sink of names) {
    const head = sinks.find(({ name }) => name === sink)?.backlog ?? 0;
    events.push({ type: 'watermark', sink, partition: 0, seq: 0, head, ...at(5) });
  }

  const { violations } = check({ sinks: Object.fromEntries(names.map((name) => [name, 'once'])), events });
  const wrong = violations.find(({ kind }) => kind !== 'lost');
  if (wrong) throw new Finding(`${wrong.kind} at ${wrong.sink}: ${wrong.message.slice(0, 600)}`);

  const stored = new Set((await query('--include-local-only')).map(({ id }) => id));
  const missing = new Set(violations.map(({ message }) => message.split(' ')[1]!));
  for (const { id, session } of scene.rows) {
    if (session !== scene.erasedSession && !stored.has(id)) missing.add(id);
    if (session === scene.erasedSession && stored.has(id)) throw new Finding(`The erased row ${id} is back.`);
  }
  return missing;
}
