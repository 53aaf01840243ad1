import { randomUUID } from 'node:crypto';
import { ReaderWorker } from '@weir/reader-worker';
import { Problem } from '@weir/shared/contracts/problems';
import { type Sources, transcriptRoots } from '../arguments/transcript-folders';
import type { ApiEndpoint } from '../client/request';
import { VERSION } from '../version';
import { pause } from '../waiting';
import { HolderWatch, type Notify, POLL_MS } from './holder-watch';
import type { Holder, HolderRole, Home, Lock } from './home';
import { isSuspended } from './processes';
import { thisMachine, userName } from '@weir/shared/platform/home';

type EmbeddedOptions = import('@weir/server').EmbeddedOptions;

export const LOOPBACK = '127.0.0.1';
const STOP_GRACE_MS = 3000;
const POLLS_PER_LOOK = 50;
const YIELD_POLL_MS = 200;

/** The services, running in this process on a home that it holds. */
export interface HostedServices extends ApiEndpoint {
  /** A one-shot command lets other commands' requests finish. The others were told to stop, and soon do. */
  close(): Promise<void>;
}

interface HoldingOptions extends Partial<Pick<EmbeddedOptions, 'host' | 'port'>> {
  /** What the command is about to import. */
  expects?: Sources;
}

/** Takes charge of the lock, and releases it on closing or on a failure to start. */
export async function startHolding(
  home: Home,
  lock: Lock,
  role: HolderRole,
  { expects, ...address }: HoldingOptions = {},
): Promise<HostedServices> {
  const roots = transcriptRoots();
  const settings = { actor: userName(), machine: thisMachine(home.path, roots), redacts: true };
  // Loading the services takes a third of a second, on one core.
  const readerWorker = expects && new ReaderWorker({ ...expects, settings });
  let server: import('@weir/server').RunningServer | undefined;
  const close = async (): Promise<void> => {
    const deadline = role === 'command' ? Infinity : Date.now() + STOP_GRACE_MS;
    home.withdraw();
    if (server && !(await visitorsLeave(home, deadline))) await server.close(0);
    else await server?.close(role === 'command' ? undefined : Math.max(deadline - Date.now(), 0));
    await readerWorker?.stop();
    // Only after a clean close: if the database may still be open, the lock goes with the process.
    lock.release();
  };

  try {
    const token = home.settleToken();
    const { startEmbedded } = await import('@weir/server');
    server = await startEmbedded({
      home: home.path,
      operatorToken: token,
      transcriptRoots: roots,
      readerWorker,
      deliversInBackground: role === 'serve' || role === 'watch',
      staysWarm: role === 'serve' || role === 'open',
      host: LOOPBACK,
      port: 0,
      ...address,
    });
    const { url } = server;
    home.publish({ id: randomUUID(), url, pid: process.pid, role, version: VERSION });
    return { url, token, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Whether they have all left. A suspended one would keep every command out, and it asks again when it is resumed. */
async function visitorsLeave(home: Home, deadline: number): Promise<boolean> {
  for (let polls = 1; home.hasVisitors(); polls++) {
    if (Date.now() >= deadline) return false;
    if (polls % POLLS_PER_LOOK === 0) {
      const suspended = await Promise.all(home.visitorPids().map(isSuspended));
      if (suspended.length > 0 && suspended.every(Boolean)) return false;
    }
    await pause(POLL_MS);
  }
  return true;
}

/** Waits for one-shot commands to leave the home, and refuses to wait for a process that stays. */
export async function holdAlone(
  home: Home,
  note: Notify,
  signal?: AbortSignal,
  leaving: HolderRole[] = ['command'],
): Promise<Lock | undefined> {
  const found = await lockOrLastingHolder(home, note, signal, leaving);
  if (!found || 'release' in found) return found;
  const name = found.role === 'watch' ? 'weir sync --watch' : `weir ${found.role}`;
  throw new Problem(
    409,
    'home-in-use',
    `"${name}" (process ${found.pid}) is already serving ${home.path} at ${found.url}. ` +
      'Stop it first, or set WEIR_HOME to another folder.',
  );
}

/** The same, but `weir open` is asked to leave. The request stands until this process ends. */
export async function holdToDeliver(
  home: Home,
  note: Notify,
  signal: AbortSignal,
): Promise<Lock | undefined> {
  while (!home.tryAskToDeliver()) await pause(POLL_MS);
  return holdAlone(home, note, signal, ['command', 'open']);
}

/** Resolves when the signal aborts, or a process that delivers wants the home. */
export async function whenWanted(home: Home, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && !home.hasDeliverers()) await pause(YIELD_POLL_MS, signal);
}

/** A server that will stay: another process's, or else one in this process that delivers nothing by itself. */
export async function findOrStartServer(
  home: Home,
  note: Notify,
  signal: AbortSignal,
): Promise<Holder | HostedServices | undefined> {
  const found = await lockOrLastingHolder(home, note, signal, ['command']);
  if (!found) return undefined;
  return 'release' in found ? startHolding(home, found, 'open') : found;
}

async function lockOrLastingHolder(
  home: Home,
  note: Notify,
  signal: AbortSignal | undefined,
  leaving: HolderRole[],
): Promise<Lock | Holder | undefined> {
  const watch = new HolderWatch(home, note);
  while (!signal?.aborted) {
    const holder = home.holder();
    const lock = home.tryHold();
    if (lock) return lock;
    await watch.wait();
    if (holder && (await isSuspended(holder.pid))) continue;
    // Seen twice, because for an instant a new holder has the lock and a dead one's address.
    if (holder && !leaving.includes(holder.role) && home.holder()?.id === holder.id) return holder;
  }
  return undefined;
}
