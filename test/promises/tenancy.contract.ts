import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Route, ROUTES, WORKSPACE_HEADER } from '@weir/shared/contracts/routes';
import { Api, eventually } from '../support';
import { DIARY, type Mode, newScene, row, type Scene, WORK } from './scene';

const routes: Route[] = Object.values(ROUTES).map((route) =>
  route.method === 'ANY' ? { ...route, method: 'POST' } : route,
);
const filled = (path: string, value: string) => path.replace(/\{\w+\}/g, value);
const answerOf = ({ status, text }) => ({ status, text });

/** Written out, so that a route cannot be opened to a role by accident. */
const OPEN_TO = {
  ingest: [
    'POST /v1/rows',
    'POST /v1/packs',
    'POST /v1/manifests',
    'POST /v1/runs',
    'GET /v1/runs',
    'GET /v1/runs/{id}',
    'POST /v1/runs/{id}/episodes',
    'POST /v1/episodes/{id}/steps',
    'POST /v1/episodes/{id}/end',
    'POST /v1/runs/{id}/end',
  ],
  read: [
    'GET /v1/rows',
    'GET /v1/usage',
    'GET /v1/imports',
    'GET /v1/ingress',
    'GET /v1/runs',
    'GET /v1/runs/{id}',
    'GET /v1/sinks',
    'GET /v1/receipts',
    'GET /v1/status',
    'GET /v1/status/held',
    'GET /v1/controls',
    'GET /v1/retention',
    'GET /v1/quotas',
    'GET /v1/damage',
    'GET /v1/receipts/gaps',
    'GET /v1/deliveries',
    'GET /v1/sessions',
    'GET /v1/sessions/{id}',
    'GET /v1/runs/{id}/episodes/{number}/steps',
    'GET /v1/runs/{id}/episodes/{number}/rewards',
    'GET /v1/me',
    'POST /v1/sign-ins',
    'DELETE /v1/sign-ins/current',
  ],
};
const OPERATOR_ONLY = [
  'POST /v1/imports',
  'POST /v1/imports/preview',
  'POST /v1/workspaces',
  'PUT /v1/workspaces/{name}/exporter',
  'PUT /v1/workspaces/{name}/quotas',
  'GET /v1/workspaces',
  'GET /v1/workspaces/{name}/erasure',
  'DELETE /v1/workspaces/{name}',
  'POST /v1/vault/rewrap',
  'POST /v1/runs/replay',
  'POST /v1/receipts/replay',
  'POST /v1/restore/rows',
  'POST /v1/safeguards/repair',
];

export function describeTenancy(mode: Mode) {
  describe("11. another workspace's things do not exist", () => {
    let theirs: Scene;
    let mine: Scene;

    const newToken = (options: object) => mine.api.call('POST', '/v1/tokens', options);
    async function routesThatAnswer(token: string, isWanted: (status: number) => boolean) {
      const api = new Api(mine.api.url, token);
      const found: string[] = [];
      for (const { method, path } of routes) {
        const { status } = await api.request(method, filled(path, 'unknown'));
        if (isWanted(status)) found.push(`${method} ${path}`);
      }
      return found.sort();
    }

    beforeAll(async () => {
      theirs = await newScene(mode);
      await theirs.post(row(WORK, 'their row', { id: 'shared' }));
      await theirs.restrict(DIARY);
      await theirs.addSink();
      await theirs.export();
      const credential = {
        name: 'archive',
        kind: 'bearer',
        origin: 'https://127.0.0.1:1',
        secret: 'their-secret',
      };
      await theirs.api.call('POST', '/v1/credentials', credential);
      await theirs.api.call('POST', '/v1/tokens', { role: 'read', actor: 'their-actor' });
    });
    beforeEach(async () => void (mine = await newScene(mode)));

    it('lists nothing of theirs, and cannot be pointed at their workspace', async () => {
      const traces = new RegExp(`their row|their-actor|archive|${DIARY}|${theirs.name}`);
      const seenBy = async ({ api }: Scene) => {
        const lists = routes.filter(({ method, path }) => method === 'GET' && !path.includes('{'));
        const replies = await Promise.all(lists.map(({ path }) => api.request('GET', path)));
        return replies.filter(({ text }) => traces.test(text)).length;
      };
      expect(await seenBy(mine)).toBe(0);
      expect(await seenBy(theirs)).toBeGreaterThanOrEqual(8);

      for (const { method, path } of routes) {
        const ask = (name: string) =>
          mine.api.request(method, filled(path, 'archive'), undefined, { [WORKSPACE_HEADER]: name });
        expect(answerOf(await ask(theirs.name))).toEqual({ ...answerOf(await ask('never')), status: 404 });
      }
    });

    it('shares no row id, session, rule or sink name', async () => {
      expect(await mine.post(row(DIARY, 'my row', { id: 'shared' }))).toMatchObject({ rows: 1 });
      await mine.addSink();
      await mine.export();
      await theirs.export();
      await mine.expectExactly(['my row']);
      await theirs.expectExactly(['their row']);
    });

    it.each(['ingest', 'read'] as const)('opens only its own routes to the %s role', async (role) => {
      const { token } = await newToken({ role });
      expect(await routesThatAnswer(token, (status) => status !== 403)).toEqual(OPEN_TO[role].toSorted());
    });

    it("refuses an admin the operator's routes, and a reader local-only rows", async () => {
      expect(await routesThatAnswer(mine.api.token, (status) => status === 403)).toEqual(
        OPERATOR_ONLY.toSorted(),
      );
      await mine.restrict(DIARY);
      await mine.post(row(DIARY, 'canary'), row(WORK, 'control'));
      const reader = new Api(mine.api.url, (await newToken({ role: 'read' })).token);
      expect((await reader.request('GET', '/v1/rows?includeLocalOnly=true')).status).toBe(403);
      expect((await reader.request('GET', `/v1/rows?from=${DIARY}`)).text).not.toContain('canary');
      expect((await mine.api.request('GET', '/v1/rows?includeLocalOnly=true')).text).toContain('canary');
    });

    it('refuses a missing, altered, revoked or expired token on every route', async () => {
      const expiring = await newToken({
        role: 'admin',
        expiresAt: new Date(Date.now() + 2000).toISOString(),
      });
      const revoked = await newToken({ role: 'admin' });
      await new Api(mine.api.url, revoked.token).call('GET', '/v1/sinks');
      await mine.api.call('DELETE', `/v1/tokens/${revoked.id}`);
      const altered = mine.api.token.replace(/.(?=.{5}$)/, (letter) => (letter === 'a' ? 'b' : 'a'));
      const admitted = (token: string) => routesThatAnswer(token, (status) => status !== 401);
      for (const token of [revoked.token, altered, '']) expect(await admitted(token)).toEqual([]);
      await eventually(async () => expect(await admitted(expiring.token)).toEqual([]));
    });

    describe('the export root', () => {
      let outside: string;
      beforeEach(() => {
        outside = join(mode.deployment.dir, `outside-${mine.name}`);
        mkdirSync(outside);
        mkdirSync(mine.target(''), { recursive: true });
      });

      it('refuses a target that leaves it by .., an absolute path or a link', async () => {
        symlinkSync(outside, mine.target('link'));
        symlinkSync(join(outside, 'new'), mine.target('dangling'));
        const add = (target: string) => mine.api.request('POST', '/v1/sinks', { name: 'archive', target });
        const escapes = [
          ...['..', `../${theirs.name}/archive`, `../${mine.name}-twin`, 'a/../../b', 'link', 'link/deeper'],
          ...[outside, dirname(mine.target('')), theirs.target('archive'), `${mine.target('a')}/../../b`],
        ];
        for (const target of escapes) {
          expect([target, (await add(target)).body.code]).toEqual([target, 'outside-export-root']);
        }
        expect((await add('dangling/deeper')).status).toBe(422);
        expect(readdirSync(outside)).toEqual([]);
        expect((await add('inside')).body.target).toBe(mine.target('inside'));
      });

      it.each(['rows', '.weir-unfinished'])(
        'does not follow a link that later takes the name %s',
        async (name) => {
          await mine.addSink();
          symlinkSync(outside, join(mine.target('archive'), name));
          await mine.post(row(WORK, 'canary'));
          const { failed } = await mine.api.call('POST', '/v1/exports');
          expect([failed, readdirSync(outside)]).toMatchObject([[{ code: 'outside-export-root' }], []]);
        },
      );
    });
  });
}
