import type { IncomingMessage } from 'node:http';
import { PassThrough, Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OutboundReply, OutboundRequest, Signing } from '../egress';
import { codeOf, messageOf, Problem } from '../../contracts/problems';
import type { ServiceSeal } from '../questions';
import type { CredentialRef } from '../../contracts/questions';
import type { VaultCalls } from './vault-calls';

/** Outside `/v1`, so no front door leads to it. */
export const CALL_PATH = '/internal/vault/call';
/** Holds a sealed `CallOrder` on the request, and the origin's sealed status and headers on the reply. */
export const CALL_HEADER = 'weir-call';

export interface CallOrder {
  credential: CredentialRef;
  request: Omit<OutboundRequest, 'body' | 'signal' | 'beforeSend'> & Signing;
  /** Of a body that is sent at once. Undefined if there is none, or the request has a stream of known length. */
  bodyBytes: number | undefined;
}

/** How long the vault still accepts a go-ahead after asking. Less than the second by which a lease ends early. */
export const GO_AHEAD_VALID_MS = 750;
const SENDING_MS = 100;
const CONNECT_MS = 10_000;
/** The vault keeps the request's own time limits. This only ends the wait for a vault that is frozen. */
const SILENCE_MS = 11 * 60_000;

/** `url` is undefined if the operator has not set it. */
export function remoteVaultCalls(url: URL | undefined, seal: ServiceSeal): VaultCalls {
  return {
    async call(credential, request) {
      if (url) return callThroughVault(url, seal, credential, request);
      throw new Problem(
        503,
        'vault-unavailable',
        "The exporter does not know where the vault is. The operator must set WEIR_VAULT_URL to the vault's own address.",
      );
    },
  };
}

/**
 * Has a vault in another process make a request. `beforeSend` cannot be sent, so once the vault has the body and is
 * connected it replies "102 Processing", and sends nothing until one more byte, the go-ahead, arrives. Neither side
 * buffers a stream of known length: the vault replies "100 Continue" when it wants it. Hanging up aborts the vault's
 * request.
 */
async function callThroughVault(
  vault: URL,
  seal: ServiceSeal,
  credential: CredentialRef,
  { body, signal, beforeSend, ...request }: OutboundRequest & Signing,
): Promise<OutboundReply> {
  const http = vault.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const stream = body instanceof Readable && request.bodyBytes !== undefined ? body : undefined;
  const held = stream ? undefined : body;
  const parts = held && (Array.isArray(held) ? held : ((await held.toArray()) as Buffer[]));
  const bodyBytes = parts?.reduce((sum, { length }) => sum + length, 0);
  const order: CallOrder = { credential, request, bodyBytes };
  const failure = (error: unknown): Error => (signal?.aborted ? (signal.reason as Error) : lost(error));
  beforeSend?.();

  const outgoing = http.request(new URL(CALL_PATH, vault), {
    method: 'POST',
    // Keep-alive, or a vault that refuses before it has read the body would reset its own reply.
    headers: { [CALL_HEADER]: seal.seal('call', order), connection: 'keep-alive' },
    agent: false,
    maxHeaderSize: 256 * 1024,
    timeout: CONNECT_MS,
    signal,
  });
  let goAheadEndsAt = 0;
  const answered = new Promise<IncomingMessage>((resolve, reject) => {
    outgoing.setTimeout(SILENCE_MS, () => outgoing.destroy(new Error('it timed out')));
    outgoing.on('response', resolve).on('error', (error) => reject(failure(error)));
    stream?.on('error', (error) => outgoing.destroy(error));
    outgoing.on('information', ({ statusCode }) => {
      if (statusCode === 100) return void stream?.pipe(outgoing, { end: false });
      try {
        beforeSend?.();
        goAheadEndsAt = performance.now() + GO_AHEAD_VALID_MS + SENDING_MS;
        outgoing.write('!');
      } catch (error) {
        outgoing.destroy();
        reject(error instanceof Error ? error : lost(error));
      }
    });
    outgoing.flushHeaders();
    for (const part of parts ?? []) outgoing.write(part);
  });
  const incoming = await answered.catch(async (error: unknown) => {
    // A busy vault reads the go-ahead before it sees the hang-up, so the caller must keep its lease until then.
    await sleep(Math.max(0, goAheadEndsAt - performance.now()));
    throw error;
  });

  const head = incoming.headers[CALL_HEADER];
  if (typeof head !== 'string') throw await refusalIn(incoming).finally(() => outgoing.destroy());
  const reply = new PassThrough().on('error', () => undefined).once('close', () => outgoing.destroy());
  incoming.on('error', (error) => reply.destroy(failure(error))).pipe(reply);
  return { ...seal.open<Omit<OutboundReply, 'body'>>('answer', head), body: reply };
}

async function refusalIn(incoming: IncomingMessage): Promise<Problem> {
  const document = (await json(incoming).catch(() => undefined)) as Record<string, unknown> | undefined;
  const code = codeOf(document);
  if (!document || !code || code === 'route-not-found') return lost('what answers there is not the vault');
  const { title, status, code: _code, detail, ...details } = document;
  return new Problem(Number(status), code, String(detail), details);
}

function lost(cause: unknown): Problem {
  const message = `The call through the vault at WEIR_VAULT_URL did not finish: ${messageOf(cause)}.`;
  return new Problem(503, 'vault-unavailable', message);
}
