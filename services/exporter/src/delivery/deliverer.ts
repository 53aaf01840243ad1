import { Injectable } from '@nestjs/common';
import type { Receipt } from '@weir/shared/contracts/api';
import { Claims } from '../ledger/claims';
import { Ledger, SinkPaused } from '../ledger/ledger';
import type { Lane, Pass } from '../ledger/pass';
import { FormerFolders } from '../restore/former-folders';
import { holdSinks } from '../sinks/hold';
import { sizeAndHashOf, foreignObject } from '../sinks/destination';
import { Destinations } from '../sinks/destinations';
import { FORMATS, rowsIn } from '../sinks/formats/formats';
import { sinkNamed } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { RuleLeases } from './rule-leases';
import { Superseded } from '../ledger/lease';
import type { PackedBatch } from './pack';
import { withReceipt } from './pass-of';

/** Makes one delivery exactly once: intent, object, receipt. The caller holds the lane's claim. */
@Injectable()
export class Deliverer {
  constructor(
    private readonly ledger: Ledger,
    private readonly claims: Claims,
    private readonly destinations: Destinations,
    private readonly fence: RuleLeases,
    private readonly sinks: SinkStore,
    private readonly formerFolders: FormerFolders,
  ) {}

  async deliver(lane: Lane, pass: Pass, { version, content }: PackedBatch): Promise<Receipt | undefined> {
    const destination = this.destinations.open(lane.workspace, lane.sink);
    if (!pass.receipt && destination.mayLandLate && (await this.wasTried(lane, pass))) {
      // The earlier try could still land, with rows that are now withheld, so take its name with an empty object.
      content = await FORMATS[lane.sink.format].encode([]);
      pass = withReceipt(lane, pass, sizeAndHashOf(content), 0);
    }
    if (pass.receipt) {
      const location = (await destination.archive?.locate?.(pass.location)) ?? pass.location;
      const receipt = { ...pass.receipt, location };
      pass = { ...pass, receipt };
      await this.ledger.intend(lane, pass, destination.archive !== undefined);
      const isCreated = await this.fence.write(
        { workspace: lane.workspace, version },
        () => this.claims.renew(lane),
        async (permit) => {
          await this.formerFolders.sign(lane.workspace, lane.sink, destination, permit);
          return destination.deliver({ ...receipt, content }, permit);
        },
      );
      // An object that is there already is an earlier attempt's: starting again adopts it.
      if (!isCreated) throw new Superseded();
    }
    // Also when nothing was sent: a withheld tail must not be scanned for ever.
    return this.ledger.record(lane, pass);
  }

  /** Gives receipts to the objects that were written just before a crash. Returns the intents that stay open. */
  async adoptOrphans(lane: Lane): Promise<Pass[]> {
    const intents = await this.ledger.intents(lane);
    const archive = intents.length > 0 && this.destinations.open(lane.workspace, lane.sink).archive;
    if (!archive) return intents;
    for (const location of new Set(intents.map(({ receipt }) => receipt!.location))) {
      await archive.recover(location);
      const found = await archive.digest(location);
      const pass = intents.find(
        ({ receipt }) => receipt!.location === location && receipt!.contentHash === found?.contentHash,
      );
      if (pass) await this.ledger.record(lane, pass);
      else if (!found) await this.ledger.dropOldIntents(lane, location);
      else throw await this.explainUnknown(lane, location);
    }
    return this.ledger.intents(lane);
  }

  private async wasTried(lane: Lane, { location }: Pass): Promise<boolean> {
    return (await this.ledger.intents(lane)).some((intent) => intent.location === location);
  }

  /** A delivery that no intent accounts for shows that the store has gone back in time. */
  private async explainUnknown({ workspace, sink }: Lane, location: string): Promise<Error> {
    const { objects, mayLandLate } = this.destinations.open(workspace, sink);
    if (!(await rowsIn(sink.format, await objects?.read(location), mayLandLate)))
      return foreignObject(location);
    // Only this workspace's, because whoever can write to one bucket must not stop other tenants.
    const { state } = await this.sinks.decide(workspace, (sinks) =>
      sinkNamed(sinks, sink.name).era === sink.era ? holdSinks(sinks, new Date()) : [],
    );
    return new SinkPaused(sinkNamed(state, sink.name));
  }
}
