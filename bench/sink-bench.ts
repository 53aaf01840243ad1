import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { ExportResult } from '@weir/shared/contracts/api';
import { freePort, LOOPBACK, Program } from '../tools/cluster/programs';
import { dist } from '../tools/run/paths';
import { type Corpus, writeCorpus } from './corpus';
import { expectCount, reportCorpus, type Scenario } from './scenario';

const WEIR = join(dist, 'weir.js');
const TO_LOOPBACK = { WEIR_EGRESS_ALLOW: `${LOOPBACK}/32` };

export type Call = <Reply>(method: string, path: string, body?: object) => Promise<Reply>;
/** Gives the options of a new sink, and what tidies up after it. */
export type NewSink = () => Promise<{ options: object; tidy?: () => unknown }>;

export interface Bench {
  scratch: string;
  corpus: Corpus;
  atEnd: (cleanUp: () => unknown) => void;
}

export function clientOf(url: string, token: string): Call {
  return async <Reply>(method: string, path: string, body?: object) => {
    const reply = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: Buffer.isBuffer(body) ? new Uint8Array(body) : JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(`${method} ${path} gave ${reply.status}: ${await reply.text()}`);
    return (await reply.json()) as Reply;
  };
}

/** An embedded Weir, which first imports the corpus if it is given one. */
export async function serve(
  bench: Bench,
  name: string,
  corpus?: Corpus,
): Promise<{ url: string; call: Call }> {
  const home = join(bench.scratch, name);
  const env = { PATH: process.env.PATH, HOME: bench.scratch, WEIR_HOME: home, ...TO_LOOPBACK };
  const weir = (...args: string[]): Program =>
    new Program('weir', [process.execPath, WEIR, ...args], `${home}.log`, { env });
  if (corpus) await weir('import', corpus.directory).succeeds();
  const port = await freePort();
  const [server, url] = [weir('serve', '--port', String(port)), `http://${LOOPBACK}:${port}`];
  bench.atEnd(() => server.stop());
  const tokenFile = join(home, 'operator.token');
  await server.becomesReady(async () => (await fetch(`${url}/readyz`)).ok && existsSync(tokenFile));
  return { url, call: clientOf(url, readFileSync(tokenFile, 'utf8').trim()) };
}

export async function listen(bench: Pick<Bench, 'atEnd'>, listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, LOOPBACK);
  await once(server, 'listening');
  bench.atEnd(() => server.close().closeAllConnections());
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}

export const newName = (): string => `n${randomBytes(4).toString('hex')}`;

export function directories(parent: string, format = 'jsonl'): NewSink {
  return async () => {
    const target = join(parent, newName());
    return { options: { target, format }, tidy: () => rmSync(target, { recursive: true }) };
  };
}

/** From resuming a new sink until it holds the whole corpus. */
export async function secondsToDeliver(
  call: Call,
  { lines }: Pick<Corpus, 'lines'>,
  newSink: NewSink,
): Promise<number> {
  const [sink, { options, tidy }] = [newName(), await newSink()];
  await call('POST', '/v1/sinks', { name: sink, paused: true, ...options });
  const [since, started] = [new Date().toISOString(), performance.now()];
  await call('POST', `/v1/sinks/${sink}/resume`);
  const { rows, failed } = await call<ExportResult>('POST', '/v1/exports', { sink, since });
  const elapsed = (performance.now() - started) / 1000;
  if (failed[0]) throw new Error(failed[0].reason);
  expectCount('rows delivered', rows, lines);
  await call('DELETE', `/v1/sinks/${sink}`);
  await tidy?.();
  return elapsed;
}

/** Runs the parts on one embedded Weir, which holds the corpus. */
export function onOneServer(...parts: ((bench: Bench, call: Call) => Promise<void>)[]): Scenario {
  return async (scratch, options) => {
    const corpus = writeCorpus(join(scratch, 'corpus'), options);
    reportCorpus(corpus);
    await withCleanUps(async (atEnd) => {
      const bench: Bench = { scratch, corpus, atEnd };
      const { call } = await serve(bench, 'home', corpus);
      for (const part of parts) await part(bench, call);
    });
  };
}

/** What `work` gives to `atEnd` runs when it has ended, the last first. */
export async function withCleanUps(work: (atEnd: Bench['atEnd']) => Promise<void>): Promise<void> {
  const cleanUps: (() => unknown)[] = [];
  try {
    await work((cleanUp) => cleanUps.unshift(cleanUp));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
