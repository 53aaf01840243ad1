import { setTimeout as sleep } from 'node:timers/promises';

/** Sleeps, but no longer than until the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => undefined);
}

export function whenAborted(signal: AbortSignal): Promise<undefined> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve(undefined);
    else signal.addEventListener('abort', () => resolve(undefined), { once: true });
  });
}

/** Windows has no SIGTERM. It sends these for Ctrl-Break, and some seconds before it ends a closed console's programs. */
const WINDOWS_SIGNALS = process.platform === 'win32' ? ['SIGBREAK', 'SIGHUP'] : [];

/** Aborts on SIGINT or SIGTERM. A repeat changes nothing, because npm passes one Ctrl-C on twice. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', ...WINDOWS_SIGNALS]) process.on(name, () => controller.abort());
  return controller.signal;
}
