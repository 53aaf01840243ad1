import { setTimeout as sleep } from 'node:timers/promises';
import { withTimeout } from '@weir/shared/platform/tasks';
import { report } from '@weir/shared/platform/logging';

/** Counted from the signal. The last is within the 30 s that Kubernetes allows by default. */
const REQUESTS_END_MS = 15_000;
const DELIVERIES_END_MS = 19_000;
const ALL_END_MS = 24_000;

export interface Stopping {
  /** For which the service says that it is not ready, and still takes requests. */
  noticeMs: number;
  giveNotice(): void;
  /** Ends what still waits for a destination, so that its group can be left. */
  abortDeliveries(): Promise<void>;
  close(graceMs: number): Promise<void>;
}

/** Whatever is cut short is as safe as after a crash, so this always succeeds. */
export async function stopInTime(service: Stopping): Promise<void> {
  report('draining');
  service.giveNotice();
  const late = setTimeout(() => {
    report('stop-cut-short');
    service.abortDeliveries().catch(() => undefined);
  }, DELIVERIES_END_MS);
  const closed = sleep(service.noticeMs).then(() => service.close(REQUESTS_END_MS - service.noticeMs));
  await withTimeout(ALL_END_MS, closed).catch((error: unknown) => report('stop-cut-short', { error }));
  clearTimeout(late);
  report('stopped');
}
