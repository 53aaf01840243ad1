import { Injectable } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { Problem } from '@weir/shared/contracts/problems';
import { listWorkspaces } from '@weir/shared/tenancy/workspaces';
import { Mutex } from 'async-mutex';
import { recordChange } from './audit';
import { lockNotUnder, saveEnvelope, type StoredCredential } from './credential-table';
import { rewrapEnvelope } from '../keys/envelope';
import { MasterKeys } from '../keys/master-keys';

type Report = ReplyOf<'rewrapVault'>;

/** Moves every envelope to the current master key. At each step every envelope is under a key that is kept. */
@Injectable()
export class Rewrap {
  private readonly oneAtATime = new Mutex();

  constructor(
    private readonly database: Database,
    private readonly keys: MasterKeys,
  ) {}

  run(actor: string): Promise<Report> {
    return this.oneAtATime.runExclusive(async () => {
      this.keys.renew();
      const failed: Report['failed'] = [];
      const stillNeeded = new Set<string>();
      const keyVersion = this.keys.current.version;
      let rewrapped = 0;
      for (const workspace of await listWorkspaces(this.database)) {
        await this.database.transaction(workspace.id, async (tx) => {
          for (const stored of await lockNotUnder(tx, keyVersion)) {
            try {
              await this.move(tx, stored, actor);
              rewrapped++;
            } catch (error) {
              if (!(error instanceof Problem)) throw error;
              failed.push({ workspace: workspace.name, credential: stored.name, reason: error.message });
              stillNeeded.add(stored.keyVersion);
            }
          }
        });
      }
      this.keys.retireAllBut(stillNeeded);
      return {
        keyVersion,
        isNewKey: this.keys.areWeirsOwn,
        rewrapped,
        failed,
        spareKeys: this.keys.spareVersions,
      };
    });
  }

  private async move(tx: Transaction, stored: StoredCredential, actor: string): Promise<void> {
    await saveEnvelope(tx, stored.id, rewrapEnvelope(this.keys, stored));
    await recordChange(tx, 'credential-rewrapped', stored, actor);
  }
}
