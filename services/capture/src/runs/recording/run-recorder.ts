import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Batcher } from '@weir/shared/platform/tasks';
import type { Transaction } from '@weir/shared/platform/database';
import {
  IdempotencyRecords,
  type KeyedRequest,
  KeyTaken,
  replyAgain,
} from '@weir/shared/tenancy/idempotency';
import { VERDICTS } from '@weir/shared/contracts/questions';
import { Questions } from '@weir/shared/platform/questions';
import { Problem } from '@weir/shared/contracts/problems';
import type { Ruling } from '@weir/shared/store/judge';
import type { SegmentIndex } from '@weir/shared/store/segments';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { Appender } from '../../store/append/appender';
import { RunDetails } from '../projection/details';
import type { RunCommand } from '../model/commands';
import { decide } from '../model/decide';
import { indexOfRun, runRowsOf } from '../model/run-rows';
import { evolve, type RunState } from '../model/state';
import { cleanCommand } from './clean-command';
import { PriorRows } from './prior-rows';
import { emptyState, opensRun, StateLoader, targetOf } from './state-loader';
import { type Decided, storeChanges } from './store-changes';

const GROUP_BYTES = 8 * 1024 * 1024;
/** What a request counts for besides its body, which bounds a group of small ones. */
const REQUEST_BYTES = 4096;

export interface Submission<Reply> {
  workspace: Workspace;
  actor: string;
  command: RunCommand;
  keyed?: KeyedRequest;
  /** Called once the command has been applied. With a key the reply is stored, so it may hold no tenant text. */
  reply(state: RunState, decided: Decided[]): Reply;
}

/** A refusal is one command's own. Any other failure is that of its whole group. */
export type Outcome<Reply> = Reply | Problem;

type BeforeCommit<Reply> = (tx: Transaction, outcomes: Outcome<Reply>[]) => Promise<void> | void;

interface Prepared<Reply> extends Submission<Reply> {
  /** What the run's class depends on. There is none if the run does not exist. */
  home?: SegmentIndex;
  refusal?: Problem;
}

/** Decides and stores commands on runs, any number in one transaction. */
@Injectable()
export class RunRecorder {
  private readonly groups = new Batcher<Submission<unknown>, Outcome<unknown>>(
    (submissions) => this.commit(submissions[0]!.workspace, submissions),
    GROUP_BYTES,
  );

  constructor(
    private readonly appender: Appender,
    private readonly questions: Questions<typeof VERDICTS>,
    private readonly loader: StateLoader,
    private readonly details: RunDetails,
    private readonly held: PriorRows,
    private readonly idempotency: IdempotencyRecords,
  ) {}

  /** Resolves when the command is durable. It shares its commit with those that wait with it. */
  async submit<Reply>(submission: Submission<Reply>, bytes: number): Promise<Reply> {
    const outcome = await this.groups.submit(submission.workspace.id, submission, bytes + REQUEST_BYTES);
    if (outcome instanceof Problem) throw outcome;
    return outcome as Reply;
  }

  async commit<Reply>(
    workspace: Workspace,
    submissions: Submission<Reply>[],
    beforeCommit?: BeforeCommit<Reply>,
  ): Promise<Outcome<Reply>[]> {
    const redacted = new WeakSet<object>();
    const prepared = await this.prepare(workspace, submissions, redacted);
    // Each lost race settles at least one key for good.
    for (let tries = prepared.length; ; tries--) {
      try {
        return await this.transact(workspace, prepared, redacted, beforeCommit);
      } catch (error) {
        if (!(error instanceof KeyTaken) || tries === 0) throw error;
      }
    }
  }

  /** All that asks another service, which no transaction may wait for. */
  private async prepare<Reply>(
    workspace: Workspace,
    submissions: Submission<Reply>[],
    redacted: WeakSet<object>,
  ): Promise<Prepared<Reply>[]> {
    const [{ redact }, homes] = await Promise.all([
      this.questions.ask(VERDICTS, { workspaceId: workspace.id, subjects: [] }),
      this.loader.homesOf(
        workspace.id,
        submissions.map(({ command }) => command),
      ),
    ]);
    return submissions.map((submission) => {
      const command = orRefusal(() => cleanCommand(submission.command, redact, redacted));
      if (command instanceof Problem) return { ...submission, refusal: command };
      const home = opensRun(command)
        ? indexOfRun(command.run, { actor: submission.actor, cwd: command.opening.cwd })
        : homes.get(targetOf(command));
      return { ...submission, command, home };
    });
  }

  private transact<Reply>(
    workspace: Workspace,
    prepared: Prepared<Reply>[],
    redacted: WeakSet<object>,
    beforeCommit: BeforeCommit<Reply> | undefined,
  ): Promise<Outcome<Reply>[]> {
    const housed = prepared.filter(({ home }) => home);
    const homes = housed.map(({ home }) => home!);
    return this.appender.transact(workspace, homes, async (tx, rulings, write) => {
      const now = new Date().toISOString();
      const rulingOf = new Map(housed.map((entry, at) => [entry, rulings[at]!]));
      const state = await this.loader.load(
        tx,
        homes.map(({ session }) => session),
        housed.map(({ command }) => command),
      );
      const firstUses = await this.idempotency.find(
        tx,
        prepared.flatMap(({ keyed }) => keyed ?? []),
      );
      const decided: Decided[][] = [];
      const answered: (KeyedRequest & { reply: Reply })[] = [];

      const outcomes = prepared.map((entry) =>
        orRefusal(() => {
          const { keyed, home, refusal } = entry;
          const first = keyed && firstUses.get(keyed.key);
          if (first) return replyAgain(keyed, first) as Reply;
          if (refusal) throw refusal;
          decided.push(apply(home ? state : emptyState(), entry, rulingOf.get(entry), now, redacted));
          const reply = entry.reply(state, decided.at(-1)!);
          if (keyed) {
            answered.push({ ...keyed, reply });
            firstUses.set(keyed.key, { ...keyed, reply });
          }
          return reply;
        }),
      );

      await this.idempotency.save(tx, answered);
      await this.details.save(
        tx,
        decided.flat().map(({ change }) => change),
      );
      await storeChanges(
        tx,
        workspace,
        decided.flat(),
        write,
        now,
        await this.held.among(tx, decided.flat(), homes),
      );
      await beforeCommit?.(tx, outcomes);
      return outcomes;
    });
  }
}

function apply(
  state: RunState,
  { command, actor }: Submission<unknown>,
  ruling: Ruling | undefined,
  now: string,
  redacted: WeakSet<object>,
): Decided[] {
  if (ruling?.class === null && command.type !== 'pin-run')
    throw new Problem(503, 'no-verdict', `${ruling.problem} Nothing was stored.`);
  const context = { actor, now, incarnation: randomUUID(), isIgnored: ruling?.class === 'ignore' };
  const decided: Decided[] = [];
  for (const change of decide(state, command, context)) {
    evolve(state, change);
    decided.push({ actor, change, rows: runRowsOf(change, redacted) });
  }
  return decided;
}

function orRefusal<Result>(work: () => Result): Outcome<Result> {
  try {
    return work();
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}
