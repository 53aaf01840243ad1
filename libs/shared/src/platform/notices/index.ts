/** Says only where something changed. The listener reads the change from the store. */
export type Notice =
  /** A workspace was created, erased or reassigned, or notices may have been missed. */
  { about: 'workspaces' } | { about: 'sinks' | 'rows'; workspaceId: string };

/** How often to poll the store, in case a notice was lost. */
export const SAFETY_POLL_MS = 10_000;
/** A workspace's rows are announced at most this often, so a listener must stay awake for longer than this. */
export const ROWS_NOTICE_MS = 5000;

/** Announces committed changes, so that nobody has to poll for them. This base class works within one process. */
export class Notices {
  private readonly listeners: ((notice: Notice) => void)[] = [];

  /** Neither waits nor fails. A notice can be lost. */
  announce(notice: Notice): void {
    this.tellListeners(notice);
  }

  listen(listener: (notice: Notice) => void): void {
    this.listeners.push(listener);
  }

  protected tellListeners(notice: Notice): void {
    for (const listener of this.listeners) listener(notice);
  }
}
