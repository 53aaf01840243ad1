import { ROUTES, serviceForPath } from './routes';

it('leads the path of every route to its own service', () => {
  const routes = Object.values(ROUTES);
  expect(routes.map(({ path }) => [path, serviceForPath(path.replace(/\{\w+\}/g, 'x'))])).toEqual(
    routes.map(({ path, service }) => [path, service]),
  );
});

it.each([
  ['/v1/runs/exports', 'capture'],
  ['/v1/proxy/key/v1/runs/x/exports', 'vault'],
  ['/v1/proxy/key', 'vault'],
  ['/internal/vault/call', undefined],
  ['/v1', undefined],
])('leads %s to %s', (path, service) => expect(serviceForPath(path)).toBe(service));
