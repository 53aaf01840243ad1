import { Injectable, Optional } from '@nestjs/common';
import { clientOf } from '@weir/agents/clients';
import { asObject } from '@weir/agents/json';
import { MINE, type Transaction } from '@weir/shared/platform/database';
import {
  deleteMessageList,
  ERASED_SESSION,
  partKeyOf,
  type SessionFacts,
  sessionKeyIn,
  setVersion,
  STUCK_VERSION,
  type TimelineStep,
  unsealedFacts,
} from '@weir/shared/store/sessions';
import { OPEN_IMPORT, type OpenImport } from '@weir/shared/store/imports';
import { DataKey } from '@weir/shared/platform/sealing';
import {
  isOutdated,
  messageHash,
  placesOf,
  RUN_SOURCE,
  type SegmentIndex,
} from '@weir/shared/store/segments';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { KnownRows } from '../../store/append/known-rows';
import { segmentsOfSession, SegmentWriter } from '@weir/shared/store/tables';
import { dataOf, headOf } from '../../rows/drafts/row-head';
import { Safeguards } from '@weir/shared/contracts/safeguards';
import { keptLossesOf } from './tombstones';

/** What the stored rows of one sender's part of a session say. */
interface PartRows {
  indexes: SegmentIndex[];
  idsBySource: Map<string, string[]>;
  origins: Set<string>;
  messages: string[];
}

/**
 * Rebuilds a session's facts and lists from its segments. Whatever only the damaged value knew, above all about ignored
 * and erased rows, is assumed to be as private as possible. The partition must be locked.
 */
@Injectable()
export class SessionRebuilder {
  constructor(
    private readonly dataKey: DataKey,
    private readonly writer: SegmentWriter,
    private readonly knownRows: KnownRows,
    @Optional() private readonly safeguards?: Safeguards,
  ) {}

  async rowKeys(tx: Transaction, partKey: string): Promise<void> {
    const { idsBySource } = await this.storedPartOf(tx, partKey);
    const facts = (await this.writer.readFacts(tx, [partKey])).get(partKey);
    const losses = keptLossesOf(this.safeguards, tx.workspaceId, partKey) ?? (facts?.erased ? undefined : []);
    await this.knownRows.rebuild(tx, partKey, idsBySource, losses);
  }

  async messages(tx: Transaction, partKey: string, listId: string): Promise<void> {
    const hashes = Uint32Array.from((await this.storedPartOf(tx, partKey)).messages.flatMap(messageHash));
    await deleteMessageList(tx, listId);
    if (hashes.length > 0) await this.writer.addMessages(tx, [{ sessionKey: partKey, hashes }]);
  }

  /** Rebuilds the mark as an import of everything. The next import ends it, holding rows that may retell a session. */
  async importMark(tx: Transaction, workspace: Workspace, key: string): Promise<void> {
    const mark: OpenImport = { key, paths: [], after: partitionsOf(workspace).map(() => 0) };
    await tx.query(`UPDATE capture.open_imports SET sealed_import = $2 WHERE ${MINE} AND key = $1`, [
      key,
      this.dataKey.sealJson(workspace.id, OPEN_IMPORT, mark),
    ]);
  }

  async facts(tx: Transaction, partKey: string): Promise<void> {
    const { indexes, origins } = await this.storedPartOf(tx, partKey);
    const known = (await this.knownRows.load(tx, [partKey])).get(partKey)!;
    const { guests, groups } = await unsealedFacts(tx, partKey);
    const senders = [...new Set(indexes.flatMap(({ sender }) => sender ?? []))];
    const facts: SessionFacts = {
      // Facts with no rows and no keys can only have been an erasure's tombstone.
      ...(indexes.length + known.size === 0 ? ERASED_SESSION : strictFactsOf(indexes, [...origins])),
      groups,
      part: { senders: senders.length > 0 ? senders : undefined, guests },
    };
    // A title may retell ignored or erased rows, whose places are now unknown.
    if (known.hasIgnored || known.erased || known.isDamaged) facts.erased ??= 'partly';
    await this.writer.saveFacts(tx, new Map([[partKey, facts]]));
    // Facts that had vanished are saved under the current version, so the upgrade would miss them.
    if (indexes.some(isOutdated)) await setVersion(tx, [partKey], STUCK_VERSION);
  }

  private async storedPartOf(tx: Transaction, partKey: string): Promise<PartRows> {
    const remains: PartRows = { indexes: [], idsBySource: new Map(), origins: new Set(), messages: [] };
    for await (const { index, lines = [] } of segmentsOfSession(tx, this.dataKey, sessionKeyIn(partKey))) {
      if (!index || partKeyOf(index) !== partKey) continue;
      remains.indexes.push(index);
      const ids = remains.idsBySource.get(index.source) ?? [];
      remains.idsBySource.set(index.source, ids);
      const client = clientOf(index.source);
      for (const line of lines) {
        ids.push(headOf(line).id);
        const { origins = [], messageId } =
          client?.reader.kinship(asObject(JSON.parse(dataOf(line).toString())) ?? {}) ?? {};
        for (const origin of origins) remains.origins.add(origin);
        if (messageId !== undefined) remains.messages.push(messageId);
      }
    }
    return remains;
  }
}

/** Each agent counts as having seen something private from its start, which a release can waive. A run has no timeline. */
function strictFactsOf(indexes: SegmentIndex[], origins: string[]): SessionFacts {
  const scopes = indexes.flatMap((index) => index.scopes);
  const sources = [...new Set(indexes.map(({ source }) => source))];
  const isRun = sources.length === 1 && sources[0] === RUN_SOURCE;
  const agents = new Set(isRun ? [] : [undefined, ...scopes.map(({ agent }) => agent)]);
  const steps = Array.from(agents, (agent): TimelineStep => ({ agent, erasedShown: true, belongsAt: 0 }));
  // Pad the timeline, so that new steps come after every step that a stored row refers to.
  const counted = scopes.reduce((most, { step = 0 }) => Math.max(most, step), 0);
  while (steps.length < counted) steps.push({ belongsAt: 0 });
  return {
    session: indexes[0]?.session ?? '',
    places: [...new Set(scopes.flatMap(placesOf))],
    origins,
    sources,
    steps,
    unplaced: scopes.some(({ unplaced, retells }) => unplaced && !retells) || undefined,
  };
}
