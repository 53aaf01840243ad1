import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asOwner } from '../controls/stage';
import { row, WORK } from '../promises/scene';
import { newLab } from '../runs/recording.fixture';
import { produce } from '../sinks/kafka-clients';
import { Cluster, eventually } from '../support';
import { canary, type Stage } from './stage';

const canaries = <Name extends string>(kind: string, ...names: Name[]) =>
  Object.fromEntries(names.map((name) => [name, canary(`${kind}-${name}`)])) as Record<Name, string>;

export type FilledTenant = Awaited<ReturnType<typeof fillTenant>>;

/** A workspace with something in every class, and canaries by the erasure that must remove them. */
export async function fillTenant({ deployment }: Stage) {
  const lab = await newLab({ deployment } as never);
  const { api } = lab;
  const marks = {
    session: canaries('session', 'name', 'text', 'id', 'cwd', 'child'),
    directory: canaries('directory', 'cwd', 'text', 'id', 'file', 'elsewhere', 'title', 'session', 'run'),
    run: canaries('run', 'metadata', 'task', 'observation', 'cwd'),
    actor: canaries('actor', 'name', 'text', 'id', 'session', 'observation'),
    workspace: canaries('workspace', 'text', 'rule', 'secret', 'credential', 'observation'),
  };
  const { session, directory, run, actor, workspace } = marks;
  const [sessionCwd, dir] = [session.cwd, directory.cwd].map((name) => join(deployment.dir, name));
  for (const path of [sessionCwd, dir]) mkdirSync(path);
  const theActor = await lab.as('admin', actor.name);
  const claude = (id: string, more = {}) => ({ source: 'claude-code', session: 'mixed', id, ...more });

  const said = (cwd: string, text: string, more: object) => ({
    cwd,
    data: { type: 'user', cwd, text },
    ...more,
  });

  // Each of these is delivered as an object of its own, in one partition.
  const batches = {
    session: [row(sessionCwd, session.text, { session: session.name, id: session.id })],
    child: [
      claude('fork', {
        session: 'child',
        cwd: WORK,
        data: {
          type: 'user',
          sessionId: 'child',
          forkedFrom: { sessionId: session.name },
          text: session.child,
        },
      }),
    ],
    mixed: [
      said(WORK, `before ${workspace.text}`, claude('before')),
      said(dir, directory.text, claude(directory.id, { paths: [`/srv/${directory.elsewhere}`] })),
      said(WORK, 'a call', claude('call', { paths: [join(dir, directory.file)] })),
      claude('title', { data: { type: 'ai-title', aiTitle: directory.title, sessionId: 'mixed' } }),
      said(`${WORK}/after`, 'after', claude('after')),
    ],
    inside: [row(join(dir, 'deeper'), 'inside', { session: directory.session, id: 'inside' })],
  };
  const actorsRows = [
    row(WORK, actor.text, { session: actor.session, id: actor.id }),
    row(WORK, 'theirs in a shared session', { session: 'shared', id: 'theirs' }),
  ];
  const play = async (opening: object, task: string, observation: string, by = api) => {
    const episode = await lab.startEpisode({ task }, (await lab.startRun(opening)).id);
    const sent = await episode.send(
      { executionId: 'one', observation, reward: 1 },
      { 'idempotency-key': task },
      by,
    );
    expect(sent.status).toBe(200);
    await lab.export();
    await api.call('POST', `/v1/runs/${episode.run}/exports`, { sink: 'archive' });
    return episode.run as string;
  };

  await lab.addSink({ flushSeconds: 3600 });
  await theActor.call('PUT', '/v1/policy/rules', {
    kind: 'source',
    target: workspace.rule,
    class: 'local-only',
  });
  await theActor.call('POST', '/v1/sinks', { name: 'idle', target: lab.target('idle'), paused: true });
  const credential = { kind: 'bearer', origin: 'https://127.0.0.1:1', secret: workspace.secret };
  await theActor.call('POST', '/v1/credentials', { name: workspace.credential, ...credential });
  const post = async (by, rows) => (await by.postRows(rows), lab.export());
  for (const rows of Object.values(batches)) await post(api, rows);
  await post(api, [row(WORK, 'mine in a shared session', { session: 'shared' })]);
  await post(theActor, actorsRows);
  const runs = {
    run: await play({ cwd: `/srv/${run.cwd}`, metadata: { note: run.metadata } }, run.task, run.observation),
    directory: await play({ cwd: dir }, 'in the directory', directory.run),
    actor: await play({}, 'by the actor', actor.observation, theActor),
    workspace: await play({}, 'kept', workspace.observation),
  };
  if (deployment instanceof Cluster) {
    await api.call('POST', '/v1/sinks', { name: 'stream', target: 'kafka:stream', sources: ['ingress'] });
    const message = JSON.stringify({ source: 'ingress', session: 'ingress', data: { text: workspace.text } });
    await produce(deployment, `${deployment.kafkaPrefix}.in.${lab.name}`, [message, 'no row']);
    await eventually(async () => expect(await api.call('GET', '/v1/ingress/dead-letters')).toHaveLength(1));
    await lab.export();
  }

  return {
    ...lab,
    marks,
    dir,
    runs,
    theActor,
    erase: (kind: string, target: string) => api.call('POST', '/v1/erasures', { kind, target }),
    preview: (kind: string, target: string) =>
      api.call('GET', `/v1/erasures/preview?${new URLSearchParams({ kind, target })}`),
    postAgain: (...names: (keyof typeof batches)[]) =>
      api.postRows(names.flatMap((name) => batches[name] as object[])),
    postActorsAgain: (by) => by.postRows(actorsRows),
    /** By reading the objects. */
    async receiptsHolding(lines: string[]) {
      const receipts = await api.call('GET', '/v1/receipts?sink=archive');
      const textOf = ({ location }) => readFileSync(join(lab.target('archive'), location), 'utf8');
      return receipts.filter((receipt) => lines.some((line) => textOf(receipt).includes(line)));
    },
  };
}

/** Nothing writes to the dormant classes, so the database's owner does. */
export function seedBaselines({ deployment }: Stage, tenants: FilledTenant[]) {
  return asOwner({ deployment } as never, tenants[0].name, async (query) => {
    for (const { name, runs } of tenants) {
      await query(
        `SELECT set_config('weir.workspace', id::text, false) FROM tenancy.workspaces WHERE name = '${name}'`,
      );
      for (const id of [runs.run, runs.workspace]) {
        await query(`INSERT INTO capture.agentenv_human_baseline_sessions (id, run_id, actor_key, sealed_recording)
                     VALUES ('${id}', '${id}', 'someone', 'a recording')`);
        await query(`INSERT INTO capture.agentenv_human_baseline_consent_events (session_id, seq, consents)
                     VALUES ('${id}', 1, true)`);
      }
    }
  });
}
