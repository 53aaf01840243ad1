import { Duplex } from 'node:stream';
import { codeOf, ENGINE_DAMAGED, messageOf } from '../../contracts/problems';
import type { Engine } from './engine';
import type { EngineSupervisor } from './engine-supervisor';

const STARTUP = 0;
const QUERY = 'Q'.charCodeAt(0);
const SYNC = 'S'.charCodeAt(0);
const TERMINATE = 'X'.charCodeAt(0);

const SQL_STATES: Record<string, string> = { 'disk-full': '53100', 'database-damaged': ENGINE_DAMAGED };

const AUTHENTICATED = frame('R', '\0\0\0\0');
const READY = frame('Z', 'I');

/** Stands in for the `pg` driver's TCP socket. Each write from the driver is one whole message. */
export class EngineSocket extends Duplex {
  private engine: Engine;
  private ownsSession = false;

  constructor(private readonly supervisor: EngineSupervisor) {
    super({ allowHalfOpen: false });
    this.engine = supervisor.engine;
  }

  connect(): void {
    void this.supervisor.forConnection().then((engine) => {
      this.engine = engine;
      this.emit('connect');
    });
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _writev(writes: { chunk: Buffer }[], done: () => void): void {
    const reply = this.answer(writes.map(({ chunk }) => chunk));
    // Through the event loop, so that a long run of queries does not starve other work.
    setImmediate(() => {
      this.push(reply);
      // Hanging up makes the pool connect again.
      if (reply && this.supervisor.isDueForRestart) this.push(null);
    });
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.release();
    done(error);
  }

  private answer(requests: Buffer[]): Buffer | null {
    const type = requests[0]?.[0];
    if (type === TERMINATE) {
      this.release();
      return null;
    }
    try {
      return type === STARTUP ? this.startSession() : this.engine.exchange(requests);
    } catch (error) {
      if (type === STARTUP) return errorFrame(error);
      const awaited = requests.filter(([first]) => first === QUERY || first === SYNC);
      return Buffer.concat(awaited.flatMap(() => [errorFrame(error), READY]));
    }
  }

  private startSession(): Buffer {
    if (this.engine.hasClient) throw new Error('The embedded database takes one connection. Share its pool.');
    // As a server does when a client leaves: the next one must not inherit its transaction or role.
    if (this.engine.inTransaction) this.engine.run('ROLLBACK');
    this.engine.run('DISCARD ALL');
    this.engine.hasClient = this.ownsSession = true;
    return Buffer.concat([AUTHENTICATED, READY]);
  }

  private release(): void {
    if (this.ownsSession) this.engine.hasClient = this.ownsSession = false;
  }
}

function errorFrame(error: unknown): Buffer {
  const sqlState = SQL_STATES[codeOf(error) ?? ''] ?? '58000';
  return frame('E', `SERROR\0C${sqlState}\0M${messageOf(error)}\0\0`);
}

function frame(type: string, body: string): Buffer {
  const bytes = Buffer.from(`${type}\0\0\0\0${body}`);
  bytes.writeInt32BE(bytes.length - 1, 1);
  return bytes;
}
