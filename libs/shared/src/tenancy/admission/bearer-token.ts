import type { IncomingHttpHeaders } from 'node:http';
import type { Route } from '../../contracts/routes';
import { workspaceIdOf } from '../workspaces';

/** Where the clients of Anthropic, Azure OpenAI and Gemini put their key. */
export const API_KEY_HEADERS = ['x-api-key', 'api-key', 'x-goog-api-key'];

/** The token that a request bears, or an empty one. */
export function tokenOf(headers: IncomingHttpHeaders, { access }: Route): string {
  const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  const keys = access === 'proxy' ? API_KEY_HEADERS.map((name) => headers[name]?.toString()) : [];
  const offered = [bearer, ...keys].filter((token) => token !== undefined);
  // A client may also send a provider's key that it found in its environment.
  return offered.find(workspaceIdOf) ?? offered[0] ?? '';
}
