import { relative } from 'node:path';
import type { ServiceName } from '@weir/shared/contracts/routes';
import { deliveredRows, type Deployment, eventually, filesUnder, type Tenant } from '../support';

export const WORK = '/home/ada/shop';
export const DIARY = '/home/ada/diary';

/** What a test of the promises needs from a mode. */
export interface Mode {
  readonly deployment: Deployment;
  /** kill -9, and a new process. */
  crash(service: ServiceName, whileDown?: () => Promise<unknown>): Promise<void>;
  /** Leaves `cwd` with no verdict until `restore`. `reason` is what a user should be told. */
  breakVerdicts(cwd: string): Promise<{ reason: RegExp; restore(): Promise<void> }>;
  /** Everything that Weir keeps for itself. */
  stored(): Promise<Buffer[]>;
}

export const row = (cwd: string, text: string, more = {}) => ({ cwd, data: { text }, ...more });

/** A workspace of its own, with the sink `archive` unless another is named. */
export function sceneOf(tenant: Tenant) {
  const { api, target } = tenant;
  const texts = (sink = 'archive') => deliveredRows(target(sink)).map(({ data }) => data.text);
  const status = async (sink = 'archive') =>
    (await api.call('GET', '/v1/status')).sinks.find(({ name }) => name === sink);
  return {
    ...tenant,
    texts,
    status,
    post: (...rows: object[]) => api.postRows(rows),
    addSink: (options = {}, name = 'archive') =>
      api.call('POST', '/v1/sinks', { name, target: target(name), flushSeconds: 1, ...options }),
    pause: () => api.call('POST', '/v1/sinks/archive/pause'),
    resume: () => api.call('POST', '/v1/sinks/archive/resume'),
    restrict: (target: string, privacyClass = 'local-only', kind = 'directory') =>
      api.call('PUT', '/v1/policy/rules', { kind, target, class: privacyClass }),
    lift: (target: string, kind = 'directory') =>
      api.call('DELETE', `/v1/policy/rules?${new URLSearchParams({ kind, target })}`),
    backfill: (scope = {}) => api.call('POST', '/v1/sinks/archive/backfill', scope),
    async export() {
      expect((await api.call('POST', '/v1/exports')).failed).toEqual([]);
    },
    /** By the background alone. */
    caughtUp: (sink = 'archive') =>
      eventually(async () => expect(await status(sink)).toMatchObject({ state: 'caught-up' })),

    /** The target holds these rows once each, in files that have receipts, and no other file. */
    async expectExactly(expected: string[], sink = 'archive') {
      expect(texts(sink).sort()).toEqual([...expected].sort());
      const receipts = await api.call('GET', `/v1/receipts?sink=${sink}`);
      expectOnlyReceipted(target(sink), receipts);
      const verified = await api.call('POST', '/v1/receipts/verify', { sink });
      expect(verified).toEqual({ checked: receipts.length, failed: [] });
    },
  };
}

export type Scene = ReturnType<typeof sceneOf>;

export const newScene = async ({ deployment }: { deployment: Deployment }) =>
  sceneOf(await deployment.tenant());

export function expectOnlyReceipted(target: string, receipts: { location: string; rows: number }[]) {
  const files = filesUnder(target).map((file) => relative(target, file));
  expect(files).toEqual(receipts.map(({ location }) => location).sort());
  expect(receipts.reduce((sum, { rows }) => sum + rows, 0)).toBe(deliveredRows(target).length);
}
