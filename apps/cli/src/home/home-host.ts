import { Problem } from '@weir/shared/contracts/problems';
import type { Sources } from '../arguments/transcript-folders';
import type { Effect, Host } from '../client/host';
import { Disconnected, type ApiEndpoint } from '../client/request';
import { VERSION } from '../version';
import { HolderSuspended, HolderWatch } from './holder-watch';
import { type HostedServices, startHolding } from './hosted-services';
import { type Holder, type HolderRole, Home, type Lock } from './home';
import { isSuspended } from './processes';

/** A holder that dropped a request and is still there this much later is not going away. */
const DYING_MS = 5000;

/** Sends requests to whichever process holds the home, and becomes that process when none does. */
export class HomeHost implements Host {
  private home: Promise<Home> | undefined;
  private holding: Promise<HostedServices> | undefined;
  private askedToDeliver: Lock | undefined;
  private isClosed = false;
  private notedHolderId: string | undefined;

  constructor(
    private readonly role: HolderRole,
    private readonly note: (text: string) => void,
    private readonly expects?: Sources,
  ) {}

  async use<T>(work: (endpoint: ApiEndpoint) => Promise<T>, { isRepeatable, change }: Effect): Promise<T> {
    let isSent = false;
    try {
      return await this.send((endpoint) => ((isSent = true), work(endpoint)), isRepeatable);
    } catch (error) {
      if (change && error instanceof HolderSuspended)
        error.message = `${isSent ? change.unanswered : change.unsent} ${error.message}`;
      throw error;
    }
  }

  /** Starts the services here, unless another process holds the home. */
  async holdIfFree(): Promise<HostedServices | undefined> {
    const home = await (this.home ??= Home.open());
    if (this.isClosed) throw new Problem(503, 'stopping', 'Weir is stopping.');
    if (this.role === 'watch') this.askedToDeliver ??= home.tryAskToDeliver();
    const lock = this.holding ? undefined : home.tryHold();
    if (lock) {
      this.holding = startHolding(home, lock, this.role, { expects: this.expects });
      this.holding.catch(() => (this.holding = undefined));
    }
    return this.holding;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const holding = await this.holding?.catch(() => undefined);
    await holding?.close();
  }

  private async send<T>(work: (endpoint: ApiEndpoint) => Promise<T>, isRepeatable: boolean): Promise<T> {
    const home = await (this.home ??= Home.open());
    const watch = new HolderWatch(home, this.note);
    let lost: { holderId: string; error: Disconnected; at: number } | undefined;

    for (; ; await watch.wait()) {
      const holding = await this.holdIfFree();
      if (holding) return work(holding);

      const visit = home.tryVisit();
      try {
        const holder = visit && home.holder();
        if (!holder || (this.role === 'watch' && holder.role === 'open')) continue;
        // The system would take the request, and the holder would carry it out whenever it is resumed.
        if (await isSuspended(holder.pid)) continue;
        if (holder.id === lost?.holderId) {
          if (Date.now() - lost.at > DYING_MS) throw lost.error;
          continue;
        }
        this.noteOtherVersion(holder);
        const { url } = holder;
        try {
          return await watch.during(url, (signal) => work({ url, token: home.token(), signal }));
        } catch (error) {
          if (!(error instanceof Disconnected)) throw error;
          if (error.mayHaveRun && !isRepeatable) throw outcomeUnknown();
          lost = { holderId: holder.id, error, at: Date.now() };
        }
      } finally {
        visit?.release();
      }
    }
  }

  private noteOtherVersion({ id, pid, role, version }: Holder): void {
    if (role === 'command' || version === VERSION || id === this.notedHolderId) return;
    this.notedHolderId = id;
    this.note(
      `This is Weir ${VERSION}, but process ${pid} still serves this home with Weir ${version}. Restart it.`,
    );
  }
}

function outcomeUnknown(): Problem {
  return new Problem(
    503,
    'outcome-unknown',
    'The weir process that had this request died before it answered, so the change may or may not have been ' +
      'made. Check with the matching "list" command, and repeat it if needed.',
  );
}
