import { Injectable } from '@nestjs/common';
import type { Receipt, RepairResult } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { RuleLeases } from '../delivery/rule-leases';
import { Superseded } from '../ledger/lease';
import { type Content, type Digest, foreignObject, NO_ROWS, type ObjectStore } from '../sinks/destination';
import type { Sink } from '../sinks/sink';
import { noteSetAside } from './set-aside';

/** Beside `rows/` and `runs/`, so that their readers meet no row twice. */
const DAMAGED = 'damaged';

export interface SinkRepair extends Caller {
  sink: Sink;
  objects: ObjectStore;
  /** What has been done so far, for all sinks. */
  result: RepairResult;
}

interface Rewritten extends Digest {
  content: Content;
  /** Of the rules that allowed it. */
  version: number;
}

/**
 * Puts new bytes at a receipt's location. It needs no intent: they hold no row that the receipt does not account
 * for, and a repair that was cut short finds its own bytes there.
 */
@Injectable()
export class ObjectWriter {
  constructor(
    private readonly database: Database,
    private readonly fence: RuleLeases,
  ) {}

  async write(
    repair: SinkRepair,
    receipt: Receipt,
    { content, version, ...digest }: Rewritten,
    renewClaim = async (): Promise<boolean> => true,
  ): Promise<void> {
    const { workspace, objects } = repair;
    const { location } = receipt;
    await objects.recover(location);
    if ((await objects.digest(location))?.contentHash === digest.contentHash) return;
    const isTaken = await this.setAside(repair, receipt);
    await this.fence.write({ workspace, version }, renewClaim, async (permit) => {
      if (isTaken) await objects.replace(location, content, permit);
      else if (!(await objects.create(location, content, permit, digest))) throw new Superseded();
    });
  }

  async remove(repair: SinkRepair, receipt: Receipt): Promise<void> {
    if (await this.setAside(repair, receipt)) await repair.objects.remove(receipt.location);
  }

  /** Keeps what is at the location under another name. False if nothing is there. */
  private async setAside(
    { workspace, actor, objects, result }: SinkRepair,
    receipt: Receipt,
  ): Promise<boolean> {
    const { sink, location } = receipt;
    const digest = await objects.digest(location);
    if (!digest) return false;
    // Someone has restored the right object meanwhile.
    if (digest.contentHash === receipt.contentHash) throw new Superseded();
    const keptAt = `${DAMAGED}/${location}.${digest.contentHash.slice(-12)}`;
    const kept = await objects.digest(keptAt);
    if (kept && kept.contentHash !== digest.contentHash) throw foreignObject(keptAt);
    const copy = { ...receipt, ...digest, location: keptAt };
    await this.database.transaction(workspace.id, (tx) => noteSetAside(tx, { actor, location, copy }));
    // A copy would put into the target whatever file a link there points to.
    if (objects.move) await objects.move(location, keptAt);
    else if (!kept) {
      const content = await objects.read(location);
      if (!content || !(await objects.create(keptAt, [content], NO_ROWS, digest))) throw new Superseded();
    }
    if (!result.setAside.some((one) => one.keptAt === keptAt))
      result.setAside.push({ sink, location, keptAt });
    return true;
  }
}
