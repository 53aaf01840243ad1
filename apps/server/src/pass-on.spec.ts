import Fastify from 'fastify';
import { passOnToExporter } from './pass-on';

const servers = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

async function serve(name, exporter?: URL) {
  const server = Fastify({ forceCloseConnections: true });
  servers.push(server);
  if (exporter) passOnToExporter(server, exporter);
  server.all('/*', async ({ url, body, headers }) => [name, url, body, headers.authorization]);
  return new URL(await server.listen({ host: '127.0.0.1', port: 0 }));
}

const post = (base, path) =>
  fetch(new URL(path, base), { method: 'POST', body: 'text', headers: { authorization: 'token' } });

it.each([
  ['/v1/runs/7/exports?a=b', 'exporter'],
  ['/v1/runs/7/end', 'capture'],
  ['/metrics/lag/7', 'capture'],
])('has %s answered by %s', async (path, name) => {
  const capture = await serve('capture', await serve('exporter'));
  expect(await (await post(capture, path)).json()).toEqual([name, path, 'text', 'token']);
});

it('does not loop when the address is its own', async () => {
  const address = new URL('http://127.0.0.1');
  address.port = (await serve('capture', address)).port;
  expect(await (await post(address, '/v1/runs/7/exports')).json()).toContain('capture');
});
