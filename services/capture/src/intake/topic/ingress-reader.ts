import {
  type BeforeApplicationShutdown,
  Injectable,
  type OnApplicationBootstrap,
  Optional,
} from '@nestjs/common';
import { BackgroundTask } from '@weir/shared/platform/tasks';
import { Database } from '@weir/shared/platform/database';
import { Notices, SAFETY_POLL_MS } from '@weir/shared/platform/notices';
import { report } from '@weir/shared/platform/logging';
import { asProblem } from '@weir/shared/contracts/problems';
import { QuotaLimiter } from '@weir/shared/tenancy/quotas';
import { DataKey } from '@weir/shared/platform/sealing';
import { listWorkspaces } from '@weir/shared/tenancy/workspaces';
import { type InBatch, type Ingress, type InMessage, RowTopics } from '@weir/shared/platform/topics';
import { Ingester } from '../http/ingester';
import { BadLine, parseLine } from '../../rows/lines/parse-line';
import { DraftBuilder } from '../../rows/drafts/draft-builder';
import { sentRow } from '../../rows/drafts/sent-row';
import { DeadLetters, type NewDeadLetter } from './dead-letters';
import { IngressGaps } from './ingress-gaps';
import { messageLine } from './message-line';

const RETRY_MS = 1000;
const PIECE_BYTES = 64 * 1024;
const GAP_CHECK_MS = 600_000;
/** A message comes with no token to name its sender. */
const ACTOR = 'ingress';

/** Records the rows on every workspace's ingress topic. */
@Injectable()
export class IngressReader implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly task = new BackgroundTask('ingress', () => this.serveWorkspaces(), SAFETY_POLL_MS);
  private readonly gapCheck = new BackgroundTask(
    'ingress gaps',
    () => this.gaps.checkAll(this.ingress!),
    GAP_CHECK_MS,
  );
  private isCheckingGaps = false;
  /** The code of the problem that each workspace waits for, so that it is logged once. */
  private readonly waiting = new Map<string, string>();
  private ingress: Ingress | undefined;

  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly ingester: Ingester,
    private readonly deadLetters: DeadLetters,
    private readonly gaps: IngressGaps,
    private readonly limiter: QuotaLimiter,
    private readonly notices: Notices,
    @Optional() private readonly topics?: RowTopics,
  ) {}

  onApplicationBootstrap(): void {
    this.ingress = this.topics?.readIn((batch) => this.take(batch));
    if (!this.ingress) return;
    this.notices.listen(({ about }) => about === 'workspaces' && this.task.wake());
    this.task.wake();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all([this.task.stop(), this.gapCheck.stop(), this.ingress?.close()]);
  }

  private async serveWorkspaces(): Promise<void> {
    let isDone;
    try {
      isDone = await this.ingress?.serve(await listWorkspaces(this.database));
      if (!this.isCheckingGaps) this.gapCheck.wake();
      this.isCheckingGaps = true;
    } finally {
      if (!isDone) this.task.wakeIn(RETRY_MS);
    }
  }

  private async take(batch: InBatch): Promise<void> {
    const { workspace } = batch;
    try {
      await this.record(batch);
      await this.gaps.pass(batch, this.ingress!);
      this.waiting.delete(workspace.id);
    } catch (error) {
      const { code } = asProblem(error);
      if (this.waiting.get(workspace.id) !== code)
        report('ingress-waiting', { workspace: workspace.id, code });
      this.waiting.set(workspace.id, code);
      throw error;
    }
  }

  private async record({ workspace, topic, partition, messages }: InBatch): Promise<void> {
    // A batch that is refused stays on its topic, and comes again.
    await this.limiter.admit(
      workspace,
      messages.reduce((bytes, { value }) => bytes + value.length, 0),
    );
    const fingerprint = this.dataKey.fingerprinter(workspace.id, 'ingress');
    // Offsets start again in a topic that was created anew, so the time and the content count too.
    const idOf = ({ offset, timestamp, value }: InMessage): string =>
      fingerprint(`${partition} ${offset} ${timestamp} `, value).slice(0, 32);
    const dead: NewDeadLetter[] = [];

    await this.ingester.store(workspace, async (redacts, paced) => {
      const builder = new DraftBuilder(ACTOR);
      const add = (message: InMessage): void => {
        const { offset, value, unreadable } = message;
        try {
          if (unreadable) throw new BadLine(unreadable);
          const line = messageLine(value);
          const row = sentRow(line, parseLine(line, redacts));
          const id = row.isNew && idOf(message);
          builder.add(id ? { ...row, id, key: id, isNew: false } : row);
        } catch (error) {
          // Any other error could quote the message, and would come again at each try.
          const reason = error instanceof BadLine ? error.message : 'The message could not be read as a row.';
          dead.push({ id: idOf(message), topic, partition, offset, bytes: value.length, reason });
        }
      };
      for (const piece of inPieces(messages)) await paced(piece.bytes, () => piece.messages.forEach(add));
      return builder.take();
    });
    await this.deadLetters.add(workspace, dead);
  }
}

function* inPieces(all: InMessage[]): Generator<{ messages: InMessage[]; bytes: number }> {
  for (let from = 0, to = 0; from < all.length; from = to) {
    let bytes = 0;
    while (to < all.length && bytes < PIECE_BYTES) bytes += all[to++]!.value.length;
    yield { messages: all.slice(from, to), bytes };
  }
}
