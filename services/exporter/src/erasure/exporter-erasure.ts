import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import {
  type Copies,
  type Counts,
  DESCRIBE_SINKS,
  FIND_COPIES,
  FIND_REMOVED_COPIES,
  FORGET_NOTES,
  LIST_COPIES,
  type Matches,
  STOP_SINKS,
} from '@weir/shared/contracts/questions';
import { Notices } from '@weir/shared/platform/notices';
import { IndexCache } from '@weir/shared/store/catalog';
import { Settings } from '@weir/shared/platform/settings';
import { Answers } from '@weir/shared/platform/questions';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { groupOf } from '../sinks/group-of';
import { ReceiptList } from '../receipts/receipt-list';
import { afterRepairs } from '../repair/repaired-copies';
import { kindOf } from '../sinks/kinds';
import { SinkStore } from '../sinks/sink-store';
import { CopyFinder } from './copy-finder';
import { copiesOfRemoved } from './removed-copies';

const PAGE_RECEIPTS = 5000;
/** A delivery gives up its lease a moment before it stores its receipt. */
const RECEIPT_DELAY_MS = 300;

@Injectable()
export class ExporterErasure {
  constructor(
    private readonly database: Database,
    private readonly finder: CopyFinder,
    private readonly receipts: ReceiptList,
    private readonly sinks: SinkStore,
    private readonly notices: Notices,
    private readonly settings: Settings,
    private readonly indexCache: IndexCache,
    answers: Answers,
  ) {
    answers.on(FIND_COPIES, ({ workspace, ...matches }) => this.find(workspace, matches));
    answers.on(FIND_REMOVED_COPIES, ({ workspace, ...removed }) =>
      database.transaction(workspace.id, (tx) => copiesOfRemoved(tx, workspace, removed)),
    );
    answers.on(DESCRIBE_SINKS, async ({ workspace }) => {
      const { live, removed, unreviewed } = await sinks.load(workspace);
      const all = [...live, ...removed];
      return {
        withoutFiles: all
          .filter((sink) => !kindOf(sink).takes.includes('format'))
          .map(({ id, kind, target }) => ({ id, kind, target })),
        wasRestored: unreviewed !== undefined || all.some(({ era }) => era),
      };
    });
    answers.on(LIST_COPIES, ({ workspace, skip }) => this.list(workspace, skip));
    answers.on(STOP_SINKS, ({ workspace }) => this.stop(workspace));
    answers.on(FORGET_NOTES.exporter, ({ workspace }) => this.forgetReasons(workspace));
  }

  private async find(workspace: Workspace, matches: Matches): Promise<Copies> {
    const found = await this.finder.find(workspace, matches);
    if (!found.unconfirmed?.length) return found;
    await sleep(RECEIPT_DELAY_MS);
    return this.finder.find(workspace, matches);
  }

  private async list(workspace: Workspace, skip: number): Promise<Copies & { sinks: number }> {
    const receipts = await this.receipts.list(workspace, {});
    const copies = await this.database.transaction(workspace.id, (tx) => afterRepairs(tx, receipts));
    return {
      copies: copies.slice(skip, skip + PAGE_RECEIPTS),
      unconfirmed: await this.finder.unconfirmed(workspace),
      sinks: (await this.sinks.load(workspace)).live.length,
    };
  }

  /** Every exporter, dedicated or not, lets go when it finds that the workspace has gone. */
  private async stop(workspace: Workspace): Promise<string[]> {
    this.notices.announce({ about: 'workspaces' });
    this.indexCache.forget(workspace.id);
    const { live, removed } = await this.sinks.load(workspace);
    return [...new Set([...live, ...removed].map((sink) => groupOf(this.settings, workspace, sink)))];
  }

  /** A sink's reason for waiting can name a path, and so can the indexes that its previews have cached. */
  private async forgetReasons(workspace: Workspace): Promise<Counts> {
    this.indexCache.forget(workspace.id);
    await this.database.query(
      workspace.id,
      `UPDATE exporter.claims SET waiting = (waiting::jsonb || '{"reason": "Its next try will say why."}')::json
       WHERE workspace_id = tenancy.tenant() AND waiting IS NOT NULL`,
    );
    return {};
  }
}
