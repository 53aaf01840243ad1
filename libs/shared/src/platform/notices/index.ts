/** Says where to look, never what was found: the store has that. */
export type Notice =
  /** A workspace came, went or changed hands, or notices may have been missed. */
  { about: 'workspaces' } | { about: 'sinks' | 'rows'; workspaceId: string };

/** How often the store is asked for what a lost notice would have told. */
export const SAFETY_POLL_MS = 10_000;
/** A workspace's rows are announced at most this often. Whoever heard must stay alert for longer. */
export const ROWS_NOTICE_MS = 5000;

/** Tells of a committed change, so that nobody has to poll for it. As it stands, within one process. */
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
