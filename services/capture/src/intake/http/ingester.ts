import { createHash, type Hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { IngestCounts } from '@weir/shared/contracts/api';
import { Batcher } from '@weir/shared/platform/tasks';
import { Database } from '@weir/shared/platform/database';
import {
  IdempotencyRecords,
  type KeyedRequest,
  KeyTaken,
  replyAgain,
} from '@weir/shared/tenancy/idempotency';
import { VERDICTS } from '@weir/shared/contracts/questions';
import { Questions } from '@weir/shared/platform/questions';
import { Problem } from '@weir/shared/contracts/problems';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { Appender } from '../../store/append/appender';
import { type Line, LineSplitter } from '../../rows/lines/line-splitter';
import { BadLine, parseLine } from '../../rows/lines/parse-line';
import type { Draft } from '../../rows/drafts/draft';
import { DraftBuilder } from '../../rows/drafts/draft-builder';
import { sentRow } from '../../rows/drafts/sent-row';
import { Pacer } from '../../store/pacer';
import { type Sending, SharedAppends } from './shared-appends';

/** How much of a request is held before it is compressed. */
const UNSEALED_BYTES = 16 * 1024 * 1024;
/** Each is judged on its own, and takes some 600 bytes meanwhile. A long one counts as several. */
const MAX_PATHS = 1_000_000;
const CHARS_PER_PATH = 128;

/** Runs `work`, which goes through that many bytes, when it is the workspace's turn. */
type Paced = (bytes: number, work: () => unknown) => Promise<void>;

/** Takes a sender's JSON Lines, all or none. */
@Injectable()
export class Ingester {
  /** A workspace's waiting requests share one question. It is asked after they came, so a change holds at once. */
  private readonly redacts = new Batcher<string, boolean>(async (ids) => {
    const { redact } = await this.questions.ask(VERDICTS, { workspaceId: ids[0]!, subjects: [] });
    return ids.map(() => redact);
  }, Infinity);
  private readonly appends: SharedAppends;

  constructor(
    appender: Appender,
    private readonly questions: Questions<typeof VERDICTS>,
    private readonly database: Database,
    private readonly idempotency: IdempotencyRecords,
    private readonly pacer: Pacer,
  ) {
    this.appends = new SharedAppends((workspace, drafts, options) =>
      pacer.store(workspace, () => appender.append(workspace, drafts, options)),
    );
  }

  /** With `withBody`, an idempotency record commits with the rows, and a repeat rolls back. */
  async ingest(
    { workspace, actor }: Caller,
    body: AsyncIterable<Buffer>,
    withBody?: (bodyHash: string) => KeyedRequest,
  ): Promise<IngestCounts> {
    if (!withBody) return this.store(workspace, (redacts, paced) => draftsOf(body, actor, redacts, paced));
    const hasher = createHash('sha256');
    const keyed = (): KeyedRequest => withBody(hasher.copy().digest('hex'));
    try {
      return await this.store(
        workspace,
        (redacts, paced) => draftsOf(body, actor, redacts, paced, hasher),
        (tx, reply) => this.idempotency.save(tx, [{ ...keyed(), reply }]),
      );
    } catch (error) {
      if (!(error instanceof KeyTaken)) throw error;
      const request = keyed();
      const uses = await this.database.transaction(workspace.id, (tx) =>
        this.idempotency.find(tx, [request]),
      );
      if (!uses.has(request.key)) throw error;
      return replyAgain(request, uses.get(request.key)!) as IngestCounts;
    }
  }

  /** Resolves when the rows that `draft` makes are durable. After a rejection none is stored. */
  async store(
    workspace: Workspace,
    draft: (redacts: boolean, paced: Paced) => Promise<Draft[]>,
    beforeCommit?: Sending['beforeCommit'],
  ): Promise<IngestCounts> {
    await this.pacer.giveWay(workspace);
    const redact = await this.redacts.submit(workspace.id, workspace.id, 1);
    const drafts = await draft(redact, (bytes, work) => this.pacer.read(workspace, bytes, work));
    return this.appends.append({ workspace, drafts, beforeCommit });
  }
}

async function draftsOf(
  body: AsyncIterable<Buffer>,
  actor: string,
  redacts: boolean,
  paced: Paced,
  hasher?: Hash,
): Promise<Draft[]> {
  const splitter = new LineSplitter();
  const builder = new DraftBuilder(actor);
  const drafts: Draft[][] = [];
  let paths = 0;
  const add = (line: Line): void => {
    try {
      const row = sentRow(line, parseLine(line, redacts));
      for (const path of row.scope.paths ?? []) paths += Math.ceil(path.length / CHARS_PER_PATH);
      if (paths > MAX_PATHS)
        throw new Problem(
          413,
          'request-too-large',
          'The request is over the limit of a million paths. Send it in parts.',
        );
      builder.add(row);
    } catch (error) {
      if (!(error instanceof BadLine)) throw error;
      throw new Problem(400, 'invalid-row', `Line ${line.number}: ${error.message} Nothing was stored.`, {
        line: line.number,
      });
    }
  };
  const take = async (): Promise<unknown> => drafts.push(await builder.take());
  for await (const chunk of body) {
    await paced(chunk.length, () => {
      hasher?.update(chunk);
      splitter.push(chunk).forEach(add);
      // Or a flood's requests would all be compressed at once, on every core.
      return builder.bytes >= UNSEALED_BYTES ? take() : builder.sealed();
    });
    if (splitter.isOverflowing) break;
  }
  await paced(0, () => {
    splitter.end().forEach(add);
    return take();
  });
  return drafts.flat();
}
