import type { Route } from './routes';

/** Path parameters come from the input, and the rest of it goes in the query or the body. */
export function encodeRequest(
  { method, path }: Route,
  input: Record<string, unknown>,
): { path: string; body?: string } {
  const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => {
    rest.delete(name);
    return encodeURIComponent(String(input[name]));
  });
  if (method === 'POST' || method === 'PUT') {
    return { path: filled, body: JSON.stringify(Object.fromEntries(rest)) };
  }
  const query = Array.from(rest, ([name, value]) => `${name}=${encodeURIComponent(String(value))}`);
  return { path: query.length > 0 ? `${filled}?${query.join('&')}` : filled };
}
