import { randomBytes, randomUUID } from 'node:crypto';
import { row } from '../promises/scene';
import { type Field, type Operation, operationsOf, requestOf } from './operations';
import { newTeam, type Stage, type Team } from './stage';

/**
 * What each text field of the API names, by "METHOD resource.field", "resource.field", "METHOD field" or "field".
 * Null is for text that names nothing of a workspace's. A field that is not here fails the test.
 */
// prettier-ignore
const NAMES: Record<string, keyof Things | 'by kind' | null> = {
  'runs.id': 'run', 'episodes.id': 'episode', 'tokens.id': 'token', 'rows.id': 'row', 'sessions.id': 'session',
  'sinks.name': 'sink', 'credentials.name': 'credential', 'workspaces.name': 'workspace', target: 'by kind',
  run: 'run', runs: 'run', sink: 'sink', credential: 'credential', credentials: 'credential', workspace: 'workspace',
  session: 'session', origins: 'session', source: 'source', sources: 'source', actor: 'actor', executionId: 'execution',
  dir: 'dir', cwd: 'dir', from: 'dir', only: 'dir', 'rows.paths': 'dir', 'GET grep': 'text',
  'GET agent': 'agent', 'GET model': 'model', 'GET task': 'task', 'GET manifest': 'manifest',
  // Global content is for anyone who knows its digest.
  'POST manifest': null, packs: null, 'packs.name': null, 'manifests.name': null, version: null,
  // Places in a list of the caller's own.
  cursor: null, 'receipts.before': null, 'damage.after': null, 'damage.segments': null,
  // Sealed for one workspace, which the release's own tests show.
  ticket: null,
  // A digest of what the caller was shown.
  previewId: null,
  // The same for everyone.
  timeZone: null,
  // Labels that are only stored.
  'POST runs.name': null, 'POST agent': null, 'POST model': null, machine: null, time: null, type: null, 'rows.file': null,
  // Places outside Weir. The export root has tests of its own.
  'sinks.target': null, endpoint: null, region: null, origin: null, header: null, secret: null,
  'proxy.path': null, 'imports.paths': null, 'damage.paths': null,
};

const SECRET = 'a-secret-value';

type Things = ReturnType<typeof neverIssued>;

function neverIssued() {
  const word = () => `n${randomBytes(5).toString('hex')}`;
  const words = ['row', 'sink', 'credential', 'workspace', 'session', 'source', 'actor'] as const;
  const labels = ['execution', 'text', 'agent', 'model', 'task'] as const;
  type Words = Record<(typeof words | typeof labels)[number], string>;
  return {
    ...(Object.fromEntries([...words, ...labels].map((kind) => [kind, word()])) as Words),
    run: randomUUID() as string,
    episode: randomUUID() as string,
    token: randomBytes(8).toString('hex'),
    dir: `/home/${word()}`,
    manifest: `sha256:${randomBytes(32).toString('hex')}`,
  };
}

function kindOf({ method, path }: Operation, { name }: Field) {
  const field = `${path.split('/')[2]}.${name}`;
  return NAMES[[`${method} ${field}`, field, `${method} ${name}`, name].find((key) => key in NAMES)!];
}

/** Those that may give the caller a thing of the same name come last. */
function probesOf(operations: Operation[]) {
  const probes = operations.flatMap((operation) =>
    operation.fields.flatMap((field) => {
      const kind = field.isText && kindOf(operation, field);
      const makes =
        field.in === 'body' && (['name', 'cwd'].includes(field.name) || operation.path === '/v1/rows');
      const probe = { operation, field, turn: makes ? 2 : Number(field.in === 'body') };
      if (kind !== 'by kind') return kind ? [{ ...probe, kind, also: {} }] : [];
      return operation.fields
        .find(({ name }) => name === 'kind')!
        .choices.map((choice) => ({
          ...probe,
          kind: (choice === 'directory' ? 'dir' : choice) as keyof Things,
          also: { kind: choice },
        }));
    }),
  );
  return probes.sort((one, other) => one.turn - other.turn);
}

/** Less what is new in every reply that makes something. */
const settled = (text: string) =>
  text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z|"(id|token|authority|erasure|step|number)":("[^"]*"|\d+)/g, '*');

export function describeIsolation(stage: Stage) {
  describe("another workspace's ids and names, on every route of the OpenAPI document", () => {
    let operations: Operation[];

    /** A workspace with one of everything. */
    async function furnished() {
      const team = await newTeam(stage);
      const { api } = team;
      const things = { ...neverIssued(), workspace: team.name };
      const { session, source, actor, dir, agent, model } = things;
      const holder = await api.call('POST', '/v1/tokens', { role: 'ingest', actor });
      const line = { ...row(dir, things.text), id: things.row, session, source };
      const posted = await api.request('POST', '/v1/rows', line, { authorization: `Bearer ${holder.token}` });
      expect(posted.body.rows).toBe(1);
      const run = await team.openRun({ agent, model }, things.task);
      await team.step(run, things.execution);
      await team.restrict(dir);
      await team.addSink({}, things.sink);
      await team.export();
      const credential = {
        name: things.credential,
        kind: 'bearer',
        origin: stage.origin,
        secret: SECRET,
      };
      await api.call('POST', '/v1/credentials', credential);
      const { manifest } = await team.publish();
      return {
        ...team,
        ...run,
        things: { ...things, run: run.id, episode: run.episode, token: holder.id, manifest },
      };
    }

    /** Every answer that the workspace can read. */
    async function stateOf(team: Team, things: Things) {
      const lists = operations.filter(
        ({ method, fields }) => method === 'GET' && !fields.some((one) => one.isRequired),
      );
      const replies = await Promise.all(
        [...lists.map(({ path }) => path), `/v1/runs/${things.run}`].map((path) =>
          team.api.request('GET', path),
        ),
      );
      return [await team.rowsText(), ...replies.map(({ text }) => text.replace(/"lastUsedAt":[^,]*/g, ''))];
    }

    /** The required fields, filled with the caller's own things, so that only the one under test is foreign. */
    function validFor(operation: Operation, { things }: Awaited<ReturnType<typeof furnished>>) {
      const fresh = `fresh-${randomBytes(5).toString('hex')}`;
      const samples: Record<string, unknown> = {
        ...{ origin: stage.origin, secret: 'another-secret', path: 'v1', manifest: things.manifest },
        ...{ executionId: fresh, observation: 1, number: 1, data: {}, class: 'local-only', ticket: fresh },
        ...(operation.path === '/v1/sinks' && {
          name: fresh,
          target: `${stage.origin}/${fresh}`,
          paused: true,
        }),
        ...(operation.path === '/v1/credentials' && { kind: 'bearer' }),
      };
      const wanted = operation.fields.filter(({ isRequired, name }) => isRequired || name === 'paused');
      return Object.fromEntries(
        wanted.map((field) => [
          field.name,
          samples[field.name] ?? field.choices[0] ?? things[kindOf(operation, field)!],
        ]),
      );
    }

    beforeAll(async () => {
      operations = operationsOf(await stage.deployment.operator.call('GET', '/openapi.json'));
    });

    it('knows what every text field names', () => {
      const unknown = operations.flatMap((operation) =>
        operation.fields
          .filter((field) => field.isText && kindOf(operation, field) === undefined)
          .map(({ name }) => `${operation.method} ${operation.path}: ${name}`),
      );
      expect(unknown).toEqual([]);
    });

    it('answers as for one that was never issued, and changes nothing', async () => {
      const theirs = await furnished();
      const before = await stateOf(theirs, theirs.things);
      const { execution, ...visible } = theirs.things;
      expect(Object.values(visible).filter((thing) => !before.join().includes(thing))).toEqual([]);
      const mine = await furnished();
      const statuses: Record<string, number> = {};
      const never = neverIssued();

      for (const { operation, field, kind, also } of probesOf(operations)) {
        const probe = `${operation.method} ${operation.path}: ${field.name} (${kind})`;
        const ask = async (value: string) => {
          const request = requestOf(operation, {
            ...validFor(operation, mine),
            ...also,
            [field.name]: value,
          });
          // Even with the authority that their episode wants.
          const { authority } = kind === 'episode' ? theirs : mine;
          const { status, text } = await mine.api.request(...request, { 'weir-authority': authority });
          const answer = text.replaceAll(value, '*').replace(/fresh-\w+/g, '*');
          return {
            probe,
            status,
            text: status === 200 && operation.method !== 'GET' ? settled(answer) : answer,
          };
        };
        const answer = await ask(theirs.things[kind]);
        expect(answer).toEqual(await ask(never[kind]));
        statuses[probe] = answer.status;
        if (field.in === 'path')
          expect([probe, answer.status]).toEqual([probe, kind === 'workspace' ? 403 : 404]);
      }

      // A request that is refused for its form would prove nothing.
      expect(Object.entries(statuses).filter(([, status]) => status === 400 || status >= 500)).toEqual([]);
      expect(statuses).toMatchObject({
        'GET /v1/runs/{id}: id (run)': 404,
        'GET /v1/rows: session (session)': 200,
      });
      expect(await stateOf(theirs, theirs.things)).toEqual(before);
      expect(stage.received.filter(({ headers }) => headers.authorization?.includes(SECRET))).toEqual([]);
      expect((await theirs.step(theirs, 'next')).body).toEqual({ step: 3 });
    });
  });
}
