import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Api } from '../support';
import { type Mode, newScene } from '../promises/scene';

export const SECRET = `ghp_${'a1B2'.repeat(9)}`;
export const step = (executionId: string, more = {}) => ({ executionId, observation: executionId, ...more });
export const answerOf = ({ status, body }) => [status, body.code];

export async function publishManifest(api: Api): Promise<string> {
  const pack = await api.call('POST', '/v1/packs', { name: 'maze', version: '1', content: { walls: 4 } });
  return (
    await api.call('POST', '/v1/manifests', { name: 'mazes', version: '1', packs: [pack.digest], spec: {} })
  ).digest;
}

/** A workspace of its own, and a manifest to run. */
export async function newLab(mode: Mode) {
  const scene = await newScene(mode);
  const { api } = scene;
  const manifest = await publishManifest(api);
  const startRun = (more = {}) => api.call('POST', '/v1/runs', { manifest, ...more });
  return {
    ...scene,
    manifest,
    startRun,
    async startEpisode(more: object | string = {}, run?: string) {
      run ??= (await startRun()).id as string;
      const episode = await api.call('POST', `/v1/runs/${run}/episodes`, more);
      const send = (body: unknown, headers = {}, to = api) =>
        to.request('POST', `/v1/episodes/${episode.id}/steps`, body, {
          'weir-authority': episode.authority,
          ...headers,
        });
      return { ...episode, run, send };
    },
    async lines(query = '') {
      return (await api.request('GET', `/v1/rows?includeLocalOnly=true&${query}`)).text
        .split('\n')
        .slice(0, -1);
    },
    async rows(type?: string) {
      return (await this.lines())
        .map((line) => JSON.parse(line))
        .filter((row) => row.type === (type ?? row.type));
    },
    async as(role: string, actor: string) {
      return new Api(api.url, (await api.call('POST', '/v1/tokens', { role, actor })).token);
    },
  };
}

export type Lab = Awaited<ReturnType<typeof newLab>>;

export function codeInDocs(language: string): string[] {
  const page = readFileSync(join(__dirname, '../../docs/guides/record-runs.md'), 'utf8');
  return Array.from(page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms')), ([, code]) => code);
}
