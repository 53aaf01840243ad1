import { randomUUID } from 'node:crypto';
import { Problem } from '@weir/shared/problems';
import { transcriptRoots } from '../arguments/transcript-folders';
import type { Endpoint } from '../client/request';
import { VERSION } from '../version';
import { pause } from '../waiting';
import type { Holder, HolderRole, Home, Lock } from './home';

type EmbeddedOptions = import('@weir/server').EmbeddedOptions;

export const LOOPBACK = '127.0.0.1';
export const POLL_MS = 20;
const PATIENCE_MS = 5000;
const STOP_GRACE_MS = 3000;
const YIELD_POLL_MS = 200;

/** The services, running in this process on a home that it holds. */
export interface Holding extends Endpoint {
  /** A one-shot command lets other commands' requests finish. The others were told to stop, and soon do. */
  close(): Promise<void>;
}

/** Takes charge of the lock, and releases it on closing or on a failure to start. */
export async function startHolding(
  home: Home,
  lock: Lock,
  role: HolderRole,
  options: Partial<Pick<EmbeddedOptions, 'host' | 'port' | 'expects'>> = {},
): Promise<Holding> {
  let server: import('@weir/server').RunningServer | undefined;
  const close = async (): Promise<void> => {
    const deadline = role === 'command' ? Infinity : Date.now() + STOP_GRACE_MS;
    home.withdraw();
    while (server && home.hasVisitors() && Date.now() < deadline) await pause(POLL_MS);
    await server?.close(role === 'command' ? undefined : Math.max(deadline - Date.now(), 0));
    // Only after a clean close: if the database may still be open, the lock goes with the process.
    lock.release();
  };

  try {
    const token = home.settleToken();
    const { startEmbedded } = await import('@weir/server');
    server = await startEmbedded({
      home: home.path,
      operatorToken: token,
      transcriptRoots: transcriptRoots(),
      deliversInBackground: role === 'serve' || role === 'watch',
      staysWarm: role === 'serve' || role === 'open',
      host: LOOPBACK,
      port: 0,
      ...options,
    });
    const { url } = server;
    home.publish({ id: randomUUID(), url, pid: process.pid, role, version: VERSION });
    return { url, token, close };
  } catch (error) {
    await close();
    throw error;
  }
}

type Note = (text: string) => void;

/** Waits for one-shot commands to leave the home, and refuses to wait for a process that stays. */
export async function holdAlone(
  home: Home,
  note: Note,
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
export async function holdToDeliver(home: Home, note: Note, signal: AbortSignal): Promise<Lock | undefined> {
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
  note: Note,
  signal: AbortSignal,
): Promise<Endpoint | Holding | undefined> {
  const found = await lockOrLastingHolder(home, note, signal, ['command']);
  if (!found) return undefined;
  return 'release' in found ? startHolding(home, found, 'open') : { url: found.url, token: home.token() };
}

async function lockOrLastingHolder(
  home: Home,
  note: Note,
  signal: AbortSignal | undefined,
  leaving: HolderRole[],
): Promise<Lock | Holder | undefined> {
  const waited = patience(home, note);
  while (!signal?.aborted) {
    const holder = home.holder();
    const lock = home.tryHold();
    if (lock) return lock;
    await waited();
    // Seen twice, because for an instant a new holder has the lock and a dead one's address.
    if (holder && !leaving.includes(holder.role) && home.holder()?.id === holder.id) return holder;
  }
  return undefined;
}

/** Gives a short pause to repeat, which says once what it is waiting for if that takes long. */
export function patience(home: Home, note: Note): () => Promise<void> {
  let noteAt = Date.now() + PATIENCE_MS;
  return () => {
    if (Date.now() > noteAt) {
      noteAt = Infinity;
      note(`Waiting for another weir command that is using ${home.path}.`);
    }
    return pause(POLL_MS);
  };
}
