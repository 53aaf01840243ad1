import { Injectable } from '@nestjs/common';
import type { DirectoryInfo, ReplyOf } from '@weir/shared/contracts/api';
import { directoryKey, directoryTree, everyNode } from '@weir/shared/contracts/directory-tree';
import { EXPLAIN_DIRECTORIES, LIST_DIRECTORY_RULES } from '@weir/shared/contracts/questions';
import { rowsByScope } from '@weir/shared/store/segments';
import { Questions } from '@weir/shared/platform/questions';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { RowQuery } from '../rows/row-query';

/** Keeps a question, and its answer, inside a broker's message. */
const QUESTION_DIRECTORIES = 200;

type Tally = Pick<DirectoryInfo, 'directory' | 'rows' | 'lastTime' | 'withheld' | 'withheldBy'> & {
  sessions: Set<string>;
};

/** Lists every directory with its counts and class, for an admin. It returns no rows. */
@Injectable()
export class DirectoryList {
  constructor(
    private readonly rows: RowQuery,
    private readonly questions: Questions<typeof EXPLAIN_DIRECTORIES | typeof LIST_DIRECTORY_RULES>,
  ) {}

  async list(caller: Caller): Promise<ReplyOf<'listDirectories'>> {
    const workspaceId = caller.workspace.id;
    const seen = await this.tallies(caller);
    const policy = await this.questions.ask(LIST_DIRECTORY_RULES, { workspaceId });
    const rules = new Map(policy.rules.map(([directory, rule]) => [directoryKey(directory), rule]));
    const tallies = everyNode(directoryTree([...seen, ...policy.rules.map(([one]) => emptyTally(one))])).map(
      ({ directory, entry }) => entry ?? emptyTally(directory),
    );

    const names = tallies.flatMap(({ directory }) => directory ?? []);
    const explained: ReplyOf<'explainDirectory'>[] = [];
    while (names.length > 0) {
      const directories = names.splice(0, QUESTION_DIRECTORIES);
      explained.push(...(await this.questions.ask(EXPLAIN_DIRECTORIES, { workspaceId, directories })));
    }
    // The tally for no directory comes last.
    explained.push({ class: policy.default, because: [{ by: 'default', class: policy.default }] });

    const directories = tallies.map((tally, at) => ({
      ...tally,
      ...explained[at]!,
      sessions: tally.sessions.size,
      rule: tally.directory === null ? null : (rules.get(directoryKey(tally.directory)) ?? null),
    }));
    return { default: policy.default, directories };
  }

  /** One tally for each directory, however it is spelt. */
  private async tallies(caller: Caller): Promise<Tally[]> {
    const byKey = new Map<string | null, Tally>();
    const byCwd = new Map<string | null, Tally>();
    const tallyOf = (cwd: string | null): Tally => {
      const key = cwd && directoryKey(cwd);
      const tally = byKey.get(key) ?? emptyTally(cwd);
      byKey.set(key, tally);
      byCwd.set(cwd, tally);
      return tally;
    };
    for await (const page of this.rows.survey(caller, { includeLocalOnly: true })) {
      for (const { segment, rulings } of page) {
        const { scopes, session, times } = segment.index;
        rowsByScope(segment.index).forEach((rows, scope) => {
          if (rows === 0) return;
          const { cwd } = scopes[scope]!;
          const tally = byCwd.get(cwd) ?? tallyOf(cwd);
          tally.rows += rows;
          tally.sessions.add(session);
          if (times && times[1] > (tally.lastTime ?? '')) tally.lastTime = times[1];
          const { reason } = rulings[scope]!;
          if (!reason) return;
          tally.withheld += rows;
          tally.withheldBy[reason] = (tally.withheldBy[reason] ?? 0) + rows;
        });
      }
    }
    return [...byKey.values()];
  }
}

function emptyTally(directory: string | null): Tally {
  return { directory, rows: 0, sessions: new Set(), lastTime: null, withheld: 0, withheldBy: {} };
}
