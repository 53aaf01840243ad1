import { Problem } from '@weir/shared/contracts/problems';
import { pause } from '../waiting';
import type { Home } from './home';
import { commandLineOf, isSuspended } from './processes';

export const POLL_MS = 20;
const NOTE_AFTER_MS = 5000;
const ANSWER_MS = 3000;
const LOOK_EVERY_MS = 250;
/** A tracer or a limit on processor time also suspends a process, but for moments. */
const SUSPENDED_LOOKS = 8;

export type Notify = (text: string) => void;

/** The process that holds the home will answer nothing until it is resumed. */
export class HolderSuspended extends Problem {
  constructor(home: Home, pid: number, command: string) {
    super(
      503,
      'holder-suspended',
      `Process ${pid} ("${command}") holds ${home.path} and is suspended, as by Ctrl-Z. Resume it with "fg" in ` +
        `its terminal or "kill -CONT ${pid}", or end it with "kill -KILL ${pid}", which loses no row.`,
      { pid, command },
    );
  }
}

/** Keeps a command from waiting for a holder that is suspended. One that is only busy is waited for. */
export class HolderWatch {
  private noteAt = Date.now() + NOTE_AFTER_MS;
  private lookAt = Date.now() + LOOK_EVERY_MS;
  private suspendedLooks = 0;

  constructor(
    private readonly home: Home,
    private readonly note: Notify,
  ) {}

  /** A short pause to repeat until the home can be used. */
  async wait(): Promise<void> {
    if (Date.now() >= this.lookAt) await this.look();
    if (Date.now() >= this.noteAt) await this.noteWait();
    await pause(POLL_MS);
  }

  /** Runs a request to the holder at `url`, and aborts it if that is suspended meanwhile. */
  async during<T>(url: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const ended = new AbortController();
    const suspension = new AbortController();
    this.keepLooking(url, ended.signal).catch((error: unknown) => suspension.abort(error));
    try {
      return await work(suspension.signal);
    } catch (error) {
      throw suspension.signal.aborted ? suspension.signal.reason : error;
    } finally {
      ended.abort();
    }
  }

  private async keepLooking(url: string, ended: AbortSignal): Promise<void> {
    for (await pause(LOOK_EVERY_MS, ended); !ended.aborted; await pause(LOOK_EVERY_MS, ended)) {
      await this.look();
      if (Date.now() < this.noteAt) continue;
      // Windows, and a paused container, do not show a process as suspended. Its silence is all there is to tell.
      if (await answers(url)) this.noteAt = Date.now() + NOTE_AFTER_MS;
      else if (!ended.aborted && this.suspendedLooks === 0) await this.noteWait();
    }
  }

  private async look(): Promise<void> {
    this.lookAt = Date.now() + LOOK_EVERY_MS;
    const pid = this.home.holderPid();
    if (pid === undefined || !(await isSuspended(pid))) this.suspendedLooks = 0;
    else if (++this.suspendedLooks >= SUSPENDED_LOOKS)
      throw new HolderSuspended(this.home, pid, await commandLineOf(pid));
  }

  private async noteWait(): Promise<void> {
    this.noteAt = Infinity;
    const pid = this.home.holderPid();
    const holder =
      pid === undefined ? 'another weir command' : `process ${pid} ("${await commandLineOf(pid)}")`;
    this.note(`Waiting for ${holder}, which is using ${this.home.path}.`);
  }
}

async function answers(url: string): Promise<boolean> {
  const { get } = await import('node:http');
  return new Promise((resolve) => {
    get(`${url}/healthz`, { agent: false, signal: AbortSignal.timeout(ANSWER_MS) }, (reply) => {
      reply.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
}
