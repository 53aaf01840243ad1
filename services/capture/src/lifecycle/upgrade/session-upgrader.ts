import { Injectable } from '@nestjs/common';
import { clientOf } from '@weir/agents/clients';
import type { Transaction } from '@weir/shared/platform/database';
import type { Subject } from '@weir/shared/contracts/privacy';
import {
  type FactsBySession,
  messageListsOf,
  OPERATOR_SENDER,
  partKeyOf,
  RUNS_SENDER,
  type SessionFacts,
  sessionKeyIn,
  setVersion,
} from '@weir/shared/store/sessions';
import {
  indexesOfSession,
  partitionOf,
  type Replacement,
  SegmentRewriter,
  SegmentWriter,
} from '@weir/shared/store/tables';
import { damagedData, DataKey } from '@weir/shared/platform/sealing';
import { placesOf, ROWS_VERSION, RUN_SOURCE, type SegmentIndex } from '@weir/shared/store/segments';
import { Settings } from '@weir/shared/platform/settings';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { KnownRows } from '../../store/append/known-rows';
import { Senders } from '../../store/append/senders';
import type { SessionRows } from '../../store/append/session-rows';
import { type RowGap, GapFinder } from './gaps';
import { Losses } from './losses';
import { ReportRereader } from './report-rereader';
import { SessionReplay, type Writer } from './session-replay';
import { parsedRowsOf, type ParsedRow } from './stored-row';

const PAGE_BYTES = 4 * 1024 * 1024;
/** A transaction takes no further session after this many bytes, so that appends get their turn. */
const TRANSACTION_BYTES = 8 * 1024 * 1024;

interface Job {
  tx: Transaction;
  workspace: Workspace;
  redacts: boolean;
  onProgress: () => void;
}

/** What a session's indexes say, and its sequence numbers in pages that fit in memory. */
interface Outline {
  pages: number[][];
  bytes: number;
  places: Set<Subject>;
  writer?: Writer;
  senders: Set<string>;
  actors: Set<string>;
}

/** Redacts and reads again what an older Weir stored. A session changes whole or not at all. */
@Injectable()
export class SessionUpgrader {
  constructor(
    private readonly dataKey: DataKey,
    private readonly writer: SegmentWriter,
    private readonly rewriter: SegmentRewriter,
    private readonly knownRows: KnownRows,
    private readonly settings: Settings,
    private readonly senders: Senders,
  ) {}

  /** Upgrades as many of these sessions, all in one partition, as fit in the transaction, and returns their keys. */
  async upgrade(job: Job, sessionKeys: string[]): Promise<string[]> {
    const { tx, workspace } = job;
    await this.writer.lock(tx, [partitionOf(sessionKeys[0]!, workspace)]);
    const stored = await this.writer.readFacts(tx, sessionKeys);
    const tokens = await tx.query<{ actor: string }>(
      'SELECT DISTINCT actor FROM tenancy.tokens WHERE workspace_id = tenancy.tenant()',
    );
    const posters = new Set(tokens.map(({ actor }) => actor));
    const upgraded: FactsBySession = new Map();
    const done: string[] = [];
    let bytes = 0;
    for (const key of sessionKeys) {
      if (bytes >= TRANSACTION_BYTES) break;
      done.push(key);
      const facts = stored.get(key);
      if (facts?.isDamaged) throw damagedData();
      // Another replica has upgraded the session, or an erasure has removed it.
      if (!facts?.isOutdated) continue;
      const outline = await this.outlineOf(tx, key);
      bytes += outline.bytes;
      upgraded.set(
        key,
        facts.erased === 'wholly' ? facts : await this.replay(job, key, facts, outline, posters),
      );
    }
    await this.writer.saveFacts(tx, upgraded);
    await setVersion(tx, [...upgraded.keys()], ROWS_VERSION);
    return done;
  }

  private async replay(
    job: Job,
    key: string,
    facts: SessionFacts,
    outline: Outline,
    posters: Set<string>,
  ): Promise<SessionFacts> {
    const { tx, workspace, redacts } = job;
    const known = (await this.knownRows.load(tx, [key])).get(key)!;
    const places = lostPlaces(facts, outline, known);
    const lost = { places, hasExpired: known.erased !== undefined, isErased: facts.erased === 'partly' };
    const gaps = places.length > 0 || lost.isErased ? await this.gapsIn(job, key) : [];
    const options = { machine: this.settings.machine, redacts };
    const rereader = new ReportRereader(
      facts.session,
      (other) => this.rowsIn(job, other === sessionKeyIn(key) ? key : other),
      options,
    );
    const replay = new SessionReplay({ facts, known, rereader, losses: new Losses(lost, gaps), redacts });

    const partition = partitionOf(key, workspace);
    for (const seqs of outline.pages) {
      const replacements: Replacement[] = [];
      for (const segment of await this.rewriter.read(tx, partition, seqs))
        replacements.push([
          segment,
          await replay.next({
            ...segment,
            index: { ...segment.index, sender: this.senderOf(segment.index, posters) },
          }),
        ]);
      await this.rewriter.replace(tx, partition, replacements);
      job.onProgress();
    }
    // Only an import remembers the lines that it ignored, and only the home's owner imports.
    const importer = { source: known.sources[0] ?? '', actor: this.settings.operatorName };
    const result = replay.finish(outline.writer ?? importer, places);
    await this.knownRows.save(
      tx,
      result.keys.map((keys) => ({ sessionKey: key, keys })),
    );
    if (known.hasIgnored) outline.senders.add(OPERATOR_SENDER);
    if (facts.part?.senders) return result.facts;
    const hasLost = lost.isErased || places.length > 0;
    const isMixed = outline.actors.size > 1 || hasLost || undefined;
    if (outline.senders.size === 0) return { ...result.facts, part: { ...facts.part, isMixed } };
    const machine = this.senders.machineOf((outline.writer ?? importer).source, replay.machine);
    return { ...result.facts, part: { ...facts.part, senders: [...outline.senders], machine, isMixed } };
  }

  /**
   * An older Weir recorded no sender. On a laptop, a transcript whose actor is not among `posters`, the actors with
   * tokens, was imported by the operator under an earlier user name.
   */
  private senderOf(index: SegmentIndex, posters?: Set<string>): string {
    if (index.sender !== undefined) return index.sender;
    if (index.source === RUN_SOURCE) return RUNS_SENDER;
    return this.settings.mode === 'embedded' && clientOf(index.source) && !posters?.has(index.actor)
      ? OPERATOR_SENDER
      : this.senders.of(index);
  }

  private async gapsIn(job: Job, sessionKey: string): Promise<RowGap[]> {
    const finder = new GapFinder();
    for await (const row of this.rowsIn(job, sessionKey)) finder.add(row);
    return finder.find(await messageListsOf(job.tx, sessionKey));
  }

  private async *rowsIn({ tx, workspace }: Job, sessionKey: string): AsyncGenerator<ParsedRow> {
    for (const seqs of (await this.outlineOf(tx, sessionKey)).pages) {
      const page = await this.rewriter.read(tx, partitionOf(sessionKey, workspace), seqs);
      for (const segment of page) yield* parsedRowsOf(segment);
    }
  }

  private async outlineOf(tx: Transaction, sessionKey: string): Promise<Outline> {
    const outline: Outline = {
      pages: [],
      bytes: 0,
      places: new Set(),
      senders: new Set(),
      actors: new Set(),
    };
    for await (const listed of indexesOfSession(tx, this.dataKey, sessionKeyIn(sessionKey))) {
      let pageEnd = 0;
      for (const { seq, bytes, index } of listed) {
        if (partKeyOf(index) !== sessionKey) continue;
        if (outline.bytes >= pageEnd) {
          outline.pages.push([]);
          pageEnd = outline.bytes + PAGE_BYTES;
        }
        outline.pages.at(-1)!.push(seq);
        outline.bytes += bytes;
        const { source, actor, scopes } = index;
        outline.senders.add(this.senderOf(index)).add(this.senders.of(index));
        outline.actors.add(actor);
        outline.writer = { source, actor };
        for (const scope of scopes) for (const place of placesOf(scope)) outline.places.add(place);
      }
    }
    return outline;
  }
}

/** The places of missing rows. Searched trees always count if a row was ignored, as it may have searched them too. */
function lostPlaces({ places }: SessionFacts, outline: Outline, { hasIgnored }: SessionRows): Subject[] {
  return places.filter(
    (place) => !outline.places.has(place) || (hasIgnored && place.startsWith('searched:')),
  );
}
