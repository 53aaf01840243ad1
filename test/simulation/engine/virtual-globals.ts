import crypto from 'node:crypto';
import timers from 'node:timers/promises';
import zlib from 'node:zlib';
import { Random } from './random';
import type { Scheduler, Task } from './scheduler';

const EPOCH_MS = Date.UTC(2030, 0, 1);
/** A process has been up for a while when its code first looks. */
const UPTIME_MS = 1000;
/** A short sleep may last this long, as on a busy machine. Polls would otherwise be most of a seed's cost. */
const OVERSLEEP_MS = 900;

type Action = (...args: unknown[]) => void;

class Timer {
  private task!: Task;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly action: () => void,
    private readonly ms: number,
    private readonly repeats = false,
  ) {
    this.start();
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  close(): void {
    this.task.action = undefined;
  }

  private start(): void {
    this.task = this.scheduler.after(this.ms, () => {
      if (this.repeats) this.start();
      this.action();
    });
  }
}

/**
 * Puts Node's clocks, timers and random numbers in the hands of a seed, and returns what puts them back. PostgreSQL
 * runs in this process and asks `Date` for the time, so `now()` in SQL is virtual too.
 */
export function virtualise(scheduler: Scheduler, seed: number): () => void {
  // One each, so that a library which draws some only once in a process does not shift the others.
  const [sleeps, floats, integers, ids] = ['sleeps', 'floats', 'integers', 'ids'].map(
    (use) => new Random(`${use} ${seed}`),
  ) as [Random, Random, Random, Random];
  const now = (): number => EPOCH_MS + Math.floor(scheduler.nowMs);
  const timer =
    (repeats: boolean) =>
    (action: Action, ms = 0, ...args: unknown[]): Timer =>
      new Timer(scheduler, () => action(...args), Math.max(ms, 1), repeats);
  const clear = (set?: { close(): void }): void => set?.close();
  const sleep = (ms: number, value?: unknown, { signal }: { signal?: AbortSignal } = {}): Promise<unknown> =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      signal?.addEventListener('abort', () => reject(signal.reason));
      scheduler.after(ms && Math.max(ms, sleeps.between(0, OVERSLEEP_MS)), () => resolve(value));
    });
  // The thread pool answers when it pleases.
  const inline =
    (work: (input: Buffer) => Buffer) =>
    (input: Buffer, done: Action): unknown =>
      scheduler.after(0, () => done(null, work(input)));

  const undoings = [
    replace(Date, { now }),
    replace(performance, { now: () => UPTIME_MS + scheduler.nowMs }),
    replace(Math, { random: () => floats.next() }),
    replace(globalThis, {
      Date: new Proxy(Date, {
        construct: (Real, args) => Reflect.construct(Real, args.length > 0 ? args : [now()]),
      }),
      setTimeout: timer(false),
      setInterval: timer(true),
      setImmediate: (action: Action, ...args: unknown[]) => new Timer(scheduler, () => action(...args), 0),
      clearTimeout: clear,
      clearInterval: clear,
      clearImmediate: clear,
    }),
    replace(timers, { setTimeout: sleep, setImmediate: (value: unknown) => sleep(0, value) }),
    replace(zlib, { deflateRaw: inline(zlib.deflateRawSync), inflateRaw: inline(zlib.inflateRawSync) }),
    replace(crypto, {
      // Keys and nonces stay random, because nothing may depend on them.
      randomInt: (one: number, other?: number) =>
        other === undefined ? integers.between(0, one - 1) : integers.between(one, other - 1),
      randomUUID: () =>
        ids
          .bytes(15)
          .toString('hex')
          .replace(/(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-8$4-'),
    }),
  ];
  return () => undoings.forEach((undo) => undo());
}

/** Sets some members of an object, and returns what sets them back. */
export function replace(target: object, members: Record<string, unknown>): () => void {
  const before = Object.fromEntries(Object.keys(members).map((name) => [name, Reflect.get(target, name)]));
  Object.assign(target, members);
  return () => void Object.assign(target, before);
}

type Method = (...args: never[]) => unknown;

/** Puts `wrapper` around a method of a class, and returns what takes it off. */
export function wrap<Name extends string, Instance extends Record<Name, Method>>(
  { prototype }: { prototype: Instance },
  name: Name,
  wrapper: (
    real: Instance[Name],
    args: Parameters<Instance[Name]>,
    self: Instance,
  ) => ReturnType<Instance[Name]>,
): () => void {
  const real = prototype[name];
  if (typeof real !== 'function') throw new Error(`${prototype.constructor.name} has no method ${name}.`);
  return replace(prototype, {
    [name](this: Instance, ...args: Parameters<Instance[Name]>) {
      return wrapper(real.bind(this) as Instance[Name], args, this);
    },
  });
}
