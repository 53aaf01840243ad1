import type { Subject } from '@weir/shared/contracts/privacy';
import { linksOf, type SessionFacts, type TimelineStep } from '@weir/shared/store/sessions';
import {
  placesOf,
  ROWS_VERSION,
  type SealedRows,
  type SegmentIndex,
  type StoredLink,
} from '@weir/shared/store/segments';
import { GrowingTimeline } from '../../store/append/growing-timeline';
import type { KeyList, SessionRows } from '../../store/append/session-rows';
import { sealRows } from '../../rows/drafts/draft';
import { isContentId, lineHash, rowName } from '../../rows/drafts/row-id';
import { ScopeList } from '../../rows/drafts/scope-list';
import type { Losses } from './losses';
import type { ReportRereader } from './report-rereader';
import type { RereadRow } from './rereader';
import { type RowScopes, splitScopes } from './split-scopes';
import { partsOfLine, redactedHead, parsedRowsOf, type ParsedRow } from './stored-row';

export type Writer = Pick<SegmentIndex, 'source' | 'actor'>;

export interface ReplayParts {
  facts: SessionFacts;
  known: SessionRows;
  rereader: ReportRereader;
  losses: Losses;
  redacts: boolean;
}

/** Rebuilds one session's segments in order, and then its facts. */
export class SessionReplay {
  /** The machine of the latest row that names one. */
  machine: string | undefined;
  /** Steps reserved at the start of the new timeline, for the links and holds that no row reproduces. */
  private readonly openings: TimelineStep[];
  private readonly timeline: GrowingTimeline;
  private readonly places = new Set<Subject>();
  private readonly sources = new Set<string>();
  private readonly groups = new Set<string>();
  private forkedAt: string[] | undefined;
  private readonly renamed = new Map<string, Map<string, string>>();
  private rows = 0;

  constructor(private readonly parts: ReplayParts) {
    const steps = parts.facts.steps ?? [];
    const linked = steps.filter(({ links }) => links);
    this.openings = [
      ...Array.from(new Set(linked.map(({ agent }) => agent)), (agent) => ({ agent })),
      ...steps.filter(isHoldFromStart),
    ];
    this.timeline = new GrowingTimeline(this.openings);
  }

  async next(segment: SealedRows): Promise<SealedRows> {
    const { rereader, losses, redacts, facts } = this.parts;
    const found: SegmentIndex = { ...segment.index, scopes: [], runs: [] };
    const list = new ScopeList(found);
    const placements: RowScopes[] = [];
    const lines: Buffer[] = [];
    for await (const row of parsedRowsOf(segment)) {
      for (const lost of losses.rowsBefore(this.rows)) list.placeOf(lost);
      this.machine = row.head.machine ?? this.machine;
      const reread = await rereader.read(row);
      // Origins that a sender stated are in no row, so the first row takes them from the facts.
      const origins = this.rows++ === 0 && !reread.ordinal ? facts.origins : reread.origins;
      const head = { ...row.head, id: this.idOf(row, reread), paths: reread.paths };
      const parts = partsOfLine(redacts ? redactedHead(head) : head, reread.data);
      lines.push(...parts);
      const place = list.placeOf({ ...reread, origins, time: head.time });
      placements.push([row.place, place, parts.reduce((sum, { length }) => sum + length, 0)]);
    }
    this.learn(found, list);
    const index = { ...found, ...splitScopes(segment.index.scopes, found.scopes, placements) };
    for (const scope of index.scopes) for (const place of placesOf(scope)) this.places.add(place);
    return sealRows({ ...index, version: ROWS_VERSION }, segment.rows, Buffer.concat(lines));
  }

  /** `lost` are places that the facts must keep although no row has them. */
  finish(writer: Writer, lost: Subject[]): { facts: SessionFacts; keys: KeyList[] } {
    const { facts, losses } = this.parts;
    const last: SegmentIndex = { ...writer, session: facts.session, scopes: [], runs: [] };
    const list = new ScopeList(last);
    for (const row of losses.rowsBefore(Infinity)) list.placeOf(row);
    this.learn(last, list);
    return {
      facts: {
        ...facts,
        places: [...new Set([...this.places, ...lost])],
        sources: [...new Set([...(facts.sources ?? []), ...this.sources])],
        groups: [...new Set([...(facts.groups ?? []), ...this.groups])],
        forkedAt: this.forkedAt ?? facts.forkedAt,
        steps: [...this.openingsWithLostLinks(), ...losses.marked(this.timeline.added)],
        // Releases refer to steps, which have been renumbered.
        releases: undefined,
        isOutdated: undefined,
      },
      keys: Array.from(this.renamed, ([source, ids]) => ({
        source,
        stored: [...ids.keys()],
        ignored: [],
        formerIds: [...ids],
      })),
    };
  }

  private openingsWithLostLinks(): TimelineStep[] {
    const nameOf = ({ kind, session, agent, group, message, asOf }: StoredLink): string =>
      JSON.stringify([kind, session, agent, group, message, asOf]);
    const found = new Set(linksOf(this.timeline.added).map(nameOf));
    return this.openings.map((opening) => {
      if (isHoldFromStart(opening)) return opening;
      const { agent } = opening;
      const own = linksOf(this.parts.facts.steps!.filter((step) => step.agent === agent));
      return { agent, links: own.filter((link) => !found.has(nameOf(link))) };
    });
  }

  private learn(index: SegmentIndex, list: ScopeList): void {
    const moves = list.moves();
    this.timeline.take({ index, moves }, () => 'new');
    for (const group of moves.groups) this.groups.add(group);
    for (const message of moves.forkedAt) (this.forkedAt ??= []).push(message);
    if (index.source !== '') this.sources.add(index.source);
  }

  /** A newly redacted row needs a new id, as a hash of the old line would confirm a guess at its secret. */
  private idOf({ index: { source, session }, head, data }: ParsedRow, reread: RereadRow): string {
    if (reread.data === data || !isContentId(head.id, source, session, data)) return head.id;
    const renamed = this.renamed.get(source) ?? new Map<string, string>();
    this.renamed.set(source, renamed);
    const hash = lineHash(reread.data);
    for (let ordinal = reread.ordinal ?? this.rows; ; ordinal++) {
      const id = rowName(hash, source, session, -ordinal);
      if (renamed.has(id) || this.parts.known.stateOf(source, id)) continue;
      renamed.set(id, head.id);
      return id;
    }
  }
}

/** A repair leaves such a step where damage has hidden what an agent had seen. */
function isHoldFromStart({ erasedShown, belongsAt }: TimelineStep): boolean {
  return erasedShown === true && belongsAt === 0;
}
