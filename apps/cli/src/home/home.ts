import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { whenNotInUse } from '@weir/shared/platform/disk';
import { codeOf, messageOf, Problem } from '@weir/shared/contracts/problems';
import { resolveTyped } from '../arguments/paths';
import { checkedToken } from '../client/host';
import { orNothing, wrongUsage } from '../failures';
import { isAlive } from './processes';
import { markIfNew, replaceFile } from '@weir/shared/platform/home';

/** A one-shot `command` leaves when it is done. `watch` and `serve` deliver in the background, and `open` yields to them. */
export type HolderRole = 'command' | 'open' | 'watch' | 'serve';

/** The process that holds the home's database, and serves the others. */
export interface Holder {
  id: string;
  url: string;
  pid: number;
  role: HolderRole;
  version: string;
}

export interface Lock {
  release(): void;
}

const ADDRESS = 'address.json';
const HOLDER_PID = 'holder.pid';
const TOKEN = 'operator.token';
/** Has an empty file for each visit, whose name begins with the visitor's process id. */
const VISITS = 'visits';

/** The files through which the commands of one home find each other. */
export class Home {
  private constructor(
    readonly path: string,
    private readonly locks: typeof import('fs-native-extensions'),
  ) {}

  static async open(): Promise<Home> {
    const path = homePath();
    const home = new Home(path, await import('fs-native-extensions'));
    home.guarded(() => {
      fs.mkdirSync(path, { recursive: true, mode: 0o700 });
      // An empty folder was made for Weir. One with other things in it is not Weir's to change.
      if (fs.readdirSync(path).length === 0) fs.chmodSync(path, 0o700);
    });
    return home;
  }

  /** The right to open the database. The system frees it the moment its process dies. */
  tryHold(): Lock | undefined {
    const lock = this.tryLock('lock', false);
    if (!lock) return undefined;
    // Before the address, which comes only once the services have started.
    const named = this.alongWith(lock, HOLDER_PID, String(process.pid));
    this.withdraw();
    return named;
  }

  /** Held from reading the address to the end of a request, so that a holder does not close in between. */
  tryVisit(): Lock | undefined {
    const lock = this.tryLock('visitors.lock', true);
    return lock && this.alongWith(lock, join(VISITS, `${process.pid}-${randomBytes(4).toString('hex')}`), '');
  }

  /** Forgets those that have died. */
  visitorPids(): number[] {
    const folder = join(this.path, VISITS);
    return this.guarded(() =>
      (fs.existsSync(folder) ? fs.readdirSync(folder) : []).flatMap((name) => {
        const pid = parseInt(name);
        if (pid > 0 && isAlive(pid)) return pid;
        fs.rmSync(join(folder, name), { force: true });
        return [];
      }),
    );
  }

  hasVisitors(): boolean {
    return this.isShared('visitors.lock');
  }

  /** Held by a process that would deliver in the background. It fails for the instant that another looks. */
  tryAskToDeliver(): Lock | undefined {
    return this.tryLock('deliverers.lock', true);
  }

  hasDeliverers(): boolean {
    return this.isShared('deliverers.lock');
  }

  holder(): Holder | undefined {
    const text = this.read(ADDRESS);
    // If it is damaged, the next holder writes it again.
    return text ? orNothing(() => JSON.parse(text) as Holder) : undefined;
  }

  /** Also of a holder that is starting or leaving. It means nothing unless the home is held. */
  holderPid(): number | undefined {
    return this.holder()?.pid ?? (Number(this.read(HOLDER_PID)) || undefined);
  }

  publish(holder: Holder): void {
    this.write(ADDRESS, JSON.stringify(holder));
  }

  withdraw(): void {
    this.guarded(() => whenNotInUse(() => fs.rmSync(join(this.path, ADDRESS), { force: true })));
  }

  /** The token that the holder accepts. */
  token(): string {
    return this.read(TOKEN) ?? '';
  }

  /** For the holder only. */
  settleToken(): string {
    this.guarded(() => markIfNew(this.path));
    const stored = this.token();
    const token = configuredToken() ?? (isSound(stored) ? stored : `weir_${randomBytes(32).toString('hex')}`);
    if (token !== stored) this.write(TOKEN, token);
    return token;
  }

  /** Keeps a file for as long as a lock is held. It only informs others, so a full disk does not stop the command. */
  private alongWith(lock: Lock, name: string, text: string): Lock {
    const path = join(this.path, name);
    try {
      fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      fs.writeFileSync(path, text, { mode: 0o600 });
    } catch {
      return lock;
    }
    return {
      release: () => {
        whenNotInUse(() => fs.rmSync(path, { force: true }));
        lock.release();
      },
    };
  }

  private isShared(name: string): boolean {
    const lock = this.tryLock(name, false);
    lock?.release();
    return !lock;
  }

  private tryLock(name: string, shared: boolean): Lock | undefined {
    return this.guarded(() => {
      const fd = fs.openSync(join(this.path, name), 'a+', 0o600);
      let isLocked = false;
      try {
        isLocked = this.locks.tryLock(fd, { shared });
      } catch (error) {
        // How Windows says that another process has the lock.
        if (codeOf(error) !== 'EBUSY') throw error;
      } finally {
        if (!isLocked) fs.closeSync(fd);
      }
      return isLocked ? { release: () => fs.closeSync(fd) } : undefined;
    });
  }

  private read(name: string): string | undefined {
    return this.guarded(() => {
      try {
        return whenNotInUse(() => fs.readFileSync(join(this.path, name), 'utf8')).trim();
      } catch (error) {
        if (codeOf(error) === 'ENOENT') return undefined;
        throw error;
      }
    });
  }

  private write(name: string, line: string): void {
    this.guarded(() => replaceFile(join(this.path, name), `${line}\n`));
  }

  private guarded<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT') throw error;
      const advice = 'Set WEIR_HOME to a folder that you can write to.';
      throw new Problem(
        500,
        'home-unusable',
        `Weir cannot use ${this.path} (${messageOf(error)}). ${advice}`,
      );
    }
  }
}

function homePath(): string {
  const { WEIR_HOME } = process.env;
  return WEIR_HOME ? resolveTyped(WEIR_HOME) : envPaths('weir', { suffix: '' }).data;
}

/** Where this machine's own Weir listens, if one runs. It makes no home. */
export function ownServerUrl(): string | undefined {
  return orNothing(() => {
    const { url, pid } = JSON.parse(fs.readFileSync(join(homePath(), ADDRESS), 'utf8')) as Holder;
    return isAlive(pid) ? url : undefined;
  });
}

/** Damage can leave a token unfit for a header, or cut one of Weir's making so short that it can be guessed. */
function isSound(token: string): boolean {
  return /^[!-~]+$/.test(token) && !'weir_'.startsWith(token) && !/^weir_[0-9a-f]{1,63}$/.test(token);
}

function configuredToken(): string | undefined {
  const { WEIR_OPERATOR_TOKEN: token, WEIR_OPERATOR_TOKEN_FILE: file } = process.env;
  if (token) return checkedToken('WEIR_OPERATOR_TOKEN', token);
  if (!file) return undefined;
  let text: string;
  try {
    text = fs.readFileSync(file, 'utf8');
  } catch (error) {
    throw wrongUsage(`WEIR_OPERATOR_TOKEN_FILE cannot be read (${messageOf(error)}). Check the path.`);
  }
  return checkedToken(file, text);
}
