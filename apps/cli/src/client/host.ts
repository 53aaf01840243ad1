import { wrongUsage } from '../failures';
import type { ApiEndpoint } from './request';

/** What a request does, as far as its failure is concerned. */
export interface Effect {
  isRepeatable: boolean;
  /** For one that changes something: what to say if it was never sent, and if it was sent and not answered. */
  change?: { unsent: string; unanswered: string };
}

/** Whatever answers a command's requests. */
export interface Host {
  /** If the server goes away, `work` may be run again: always if it never arrived, else if it is repeatable. */
  use<T>(work: (endpoint: ApiEndpoint) => Promise<T>, effect: Effect): Promise<T>;
  close(): Promise<void>;
}

export function remoteHost(url: string, token: string | undefined): Host {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
    throw wrongUsage('WEIR_URL must be an http:// or https:// address, with no user name or password.');
  }
  const endpoint = { url, token: checkedToken('WEIR_TOKEN', token ?? '') };
  return { use: (work) => work(endpoint), close: () => Promise.resolve() };
}

export function checkedToken(source: string, text: string): string {
  const token = text.trim();
  if (/^[!-~]+$/.test(token)) return token;
  throw wrongUsage(`${source} must hold a token: printable ASCII with no spaces.`);
}
