import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { ErasurePreview, ErasureResult, ErasureTarget } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import {
  FIND_COPIES,
  FIND_REMOVED,
  FIND_REMOVED_COPIES,
  FIND_ROWS,
  type ErasureFindings,
  NAME_SESSIONS,
  type ErasureSearch,
} from '@weir/shared/contracts/questions';
import { lookupKey } from '@weir/shared/platform/sealing';
import { Questions } from '@weir/shared/platform/questions';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { rulesAlone } from '../rules/policy';
import { PolicyStore } from '../rules/policy-store';
import { Resolvers } from '../verdicts/resolvers';
import { ActorTokens } from './actor-tokens';
import { CopyNotes } from './copy-notes';
import { ErasureStore } from '../erasure-records/erasure-store';
import { checkUnchanged, previewIdOf } from './preview-id';
import type { Confirmed } from '../erasure-records/progress';
import { addToRecord, type KeptRecord, NOTHING_ERASED, publicRecord } from '../erasure-records/record';

/** Keeps an answer inside a broker's message. */
const QUESTION_SESSIONS = 200;

interface Survey {
  record: KeptRecord;
  directories: ErasureFindings['directories'];
  through: ErasureFindings['through'];
  /** The input to the preview's id. It changes if the erasure would take anything else. */
  shown: unknown;
}

/** Finds what the erasure of a session, a directory, a run or an actor covers. It changes nothing. */
@Injectable()
export class RowsSurvey {
  constructor(
    private readonly database: Database,
    private readonly erasures: ErasureStore,
    private readonly policies: PolicyStore,
    private readonly resolvers: Resolvers,
    private readonly tokens: ActorTokens,
    private readonly notes: CopyNotes,
    private readonly questions: Questions,
  ) {}

  async preview(workspace: Workspace, target: ErasureTarget): Promise<ErasurePreview> {
    const { directories, shown, ...survey } = await this.survey(workspace, target);
    let record = addToRecord(survey.record, {
      openDirectories: await this.openDirectories(workspace, target),
    });
    for (let after: number | undefined = 0; after !== undefined;) {
      const [next, more] = await this.findRemoved(workspace, target, after);
      [after, record] = [next, addToRecord(record, more)];
    }
    return { ...(await this.describe(workspace, record)), directories, previewId: previewIdOf(shown) };
  }

  /** Rejects unless the erasure would take just what that preview showed. */
  async confirm(workspace: Workspace, target: ErasureTarget, previewId: string): Promise<Confirmed> {
    const { record, through, shown } = await this.survey(workspace, target);
    checkUnchanged(previewId, shown);
    return { rows: record.erased.rows!, through };
  }

  /** Searches one page of the store. */
  async find(
    workspace: Workspace,
    target: ErasureTarget,
    search: ErasureSearch,
  ): Promise<[ErasureFindings, Partial<KeptRecord>]> {
    const found = await this.questions.ask(FIND_ROWS, { workspace, target, ...search });
    const { cuts, runs, counts, rowsAfter, lateRows } = found;
    const left = { rowsAfter, late: { left: lateRows } };
    if (cuts.length + runs.length === 0) return [found, left];
    const copies = await this.questions.ask(FIND_COPIES, { workspace, cuts, runs });
    return [found, { erased: counts, damagedRows: found.damagedRows, ...copies, ...left }];
  }

  /** Searches one page of the removal log for copies of rows that are already gone. Also returns the next cursor. */
  async findRemoved(
    workspace: Workspace,
    target: ErasureTarget,
    after: number,
  ): Promise<[number | undefined, Partial<KeptRecord>]> {
    const { next, ...removed } = await this.questions.ask(FIND_REMOVED, {
      workspace,
      target,
      after,
    });
    if (next === undefined) return [next, await this.recall(workspace, target)];
    if (removed.certain.length + removed.possible.length === 0) return [next, {}];
    return [next, await this.questions.ask(FIND_REMOVED_COPIES, { workspace, ...removed })];
  }

  /** The directories beneath the target whose `full` rules keep their rows from its erasure. */
  async openDirectories({ id }: Workspace, { kind, target }: ErasureTarget): Promise<string[]> {
    if (kind !== 'directory') return [];
    const { state } = await this.policies.load(id);
    const open = [...state.directories].flatMap(([directory, name]) => (name === 'full' ? directory : []));
    const coveredUnder = (directories: typeof state.directories): Promise<string[]> =>
      this.resolvers.with(id, rulesAlone({ ...state, directories }, { kind, target }), (resolver) =>
        open.filter((directory) => resolver.explain(directory).class === 'ignore'),
      );
    const [beneath, covered] = [await coveredUnder(new Map()), await coveredUnder(state.directories)];
    return beneath.filter((directory) => !covered.includes(directory)).sort();
  }

  async describe(workspace: Workspace, record: KeptRecord): Promise<ErasureResult> {
    const { rowsAfter = {} } = record;
    const unnamed = Object.keys(rowsAfter).sort((one, other) => rowsAfter[other]! - rowsAfter[one]!);
    const afterPrivate: ErasureResult['afterPrivate'] = [];
    while (unnamed.length > 0) {
      const keys = unnamed.splice(0, QUESTION_SESSIONS);
      const names = await this.questions.ask(NAME_SESSIONS, { workspace, keys });
      names.forEach((session, at) => session && afterPrivate.push({ session, rows: rowsAfter[keys[at]!]! }));
    }
    const [result] = await this.notes.locate(workspace, [publicRecord(record)]);
    return afterPrivate.length > 0 ? { ...result!, afterPrivate } : result!;
  }

  private async survey(workspace: Workspace, target: ErasureTarget): Promise<Survey> {
    const rowsByDir = new Map<string | null, number>();
    const through: ErasureFindings['through'] = {};
    // Item by item, because unrelated rows move the ends of the pages.
    const digests = { cuts: createHash('sha256'), runs: createHash('sha256') };
    let record: KeptRecord = NOTHING_ERASED;
    let after: ErasureSearch['after'];
    do {
      const [found, more] = await this.find(workspace, target, { after });
      for (const { dir, rows } of found.directories) rowsByDir.set(dir, (rowsByDir.get(dir) ?? 0) + rows);
      for (const [partition, seq] of Object.entries(found.through))
        through[partition] = Math.max(through[partition] ?? 0, seq);
      for (const cut of found.cuts) digests.cuts.update(JSON.stringify(cut));
      for (const run of found.runs) digests.runs.update(run);
      record = addToRecord(record, more);
      after = found.next;
    } while (after);
    if (target.kind === 'actor') {
      const loss = await this.database.transaction(workspace.id, (tx) =>
        this.tokens.survey(tx, target.target),
      );
      record = addToRecord(record, loss);
    }
    // Counting earlier erasures keeps a new preview's id distinct from one that was confirmed before.
    const earlier = (await this.earlier(workspace, target)).length;
    const matches = [digests.cuts.digest('hex'), digests.runs.digest('hex')];
    return {
      record,
      through,
      directories: Array.from(rowsByDir, ([dir, rows]) => ({ dir, rows })).sort(
        (one, other) => other.rows - one.rows,
      ),
      shown: [workspace.id, earlier, matches, record.erased.rows, record.revoked],
    };
  }

  private earlier({ id }: Workspace, { kind, target }: ErasureTarget): Promise<KeptRecord[]> {
    return this.erasures.ended(id, this.erasures.fingerprint(id, kind, target));
  }

  /** Finds copies that the removal log misses: it says little about directories, or older versions' removals. */
  private async recall(workspace: Workspace, { kind, target }: ErasureTarget): Promise<KeptRecord> {
    const earlier = await this.earlier(workspace, { kind, target });
    // Run exports, and the objects found after a restore, are listed under their sessions.
    if (kind === 'session' || kind === 'run')
      earlier.push({
        erased: {},
        ...(await this.questions.ask(FIND_COPIES, {
          workspace,
          cuts: [],
          runs: [],
          gone: [lookupKey(target)],
        })),
      });
    return earlier.reduce<KeptRecord>(
      (sum, { copies, unconfirmed }) => addToRecord(sum, { copies, unconfirmed }),
      {
        ...NOTHING_ERASED,
        incomplete: await this.notes.incomplete(workspace),
        isSearched: true,
      },
    );
  }
}
