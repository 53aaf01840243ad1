import type { Link } from '@weir/agents/context';
import { splitSubject, type Subject } from '@weir/shared/contracts/privacy';
import { lookupKey } from '@weir/shared/platform/sealing';
import { LineWaits } from '../../intake/transcripts/line-waits';
import type { Reach } from '@weir/agents/reading/paths/places';
import { shownBy } from '../../rows/drafts/row-context';
import { Rereader, type RereadOptions, type RereadRow } from './rereader';
import type { ParsedRow } from './stored-row';

/** The most agents followed for one report: its writer, and those that reported to the writer. */
const MAX_AGENTS = 256;

interface Work {
  /** With the time at which each was first shown. */
  places: Map<Subject, string>;
  reporters: { link: Link; time: string }[];
}

/** Reads a session's rows again, and gives each sub-agent's report the places of that agent's stored rows. */
export class ReportRereader {
  private readonly rereader: Rereader;
  /** By session, and then by agent. */
  private readonly works = new Map<string, Map<string | undefined, Work>>();
  private wanted = '';

  constructor(
    private readonly session: string,
    private readonly rowsOf: (sessionKey: string) => AsyncIterable<ParsedRow>,
    private readonly options: RereadOptions,
  ) {
    this.rereader = new Rereader({ ...options, agentPlaces: (link, time) => this.placesOf(link, time) });
  }

  async read(row: ParsedRow): Promise<RereadRow> {
    for (;;) {
      try {
        return this.rereader.read(row);
      } catch (error) {
        if (!(error instanceof LineWaits)) throw error;
        this.works.set(this.wanted, await this.worksIn(this.wanted));
      }
    }
  }

  private placesOf(link: Link, time: string | null): Reach | undefined {
    const first = this.workOf(link);
    if (!first) return undefined;
    // A report that seems older than all the agent's work is on another clock, so its time is ignored.
    const until = time !== null && [...first.places.values()].some((shown) => shown <= time) ? time : null;
    const isBefore = (shown: string): boolean => until === null || shown <= until;
    const works = new Set([first]);
    const [touched, searched] = [new Set<string>(), new Set<string>()];
    for (const { places, reporters } of works) {
      for (const [subject, shown] of places) {
        const [kind, path] = splitSubject(subject);
        if (isBefore(shown) && kind !== 'repository') (kind === 'searched' ? searched : touched).add(path);
      }
      for (const reporter of reporters) {
        const work = isBefore(reporter.time) && works.size < MAX_AGENTS && this.workOf(reporter.link);
        if (work) works.add(work);
      }
    }
    return { touched: [...touched], searched: [...searched] };
  }

  private workOf({ session = this.session, agent }: Link): Work | undefined {
    const works = this.works.get(session);
    if (works) return works.get(agent);
    this.wanted = session;
    throw new LineWaits("A report waits for its sub-agent's rows.");
  }

  private async worksIn(session: string): Promise<Map<string | undefined, Work>> {
    const works = new Map<string | undefined, Work>();
    const heard: Work['reporters'] = [];
    const rereader = new Rereader({
      ...this.options,
      agentPlaces: (link, time) => void heard.push({ link, time: time ?? '' }),
    });
    for await (const row of this.rowsOf(lookupKey(session))) {
      // The main agent's lines are most of a session, and it reports to none of its own sub-agents.
      if (session === this.session && !row.data.includes('"agentId"')) continue;
      const { scope, context } = rereader.read(row);
      const work = works.get(context?.agent) ?? { places: new Map<Subject, string>(), reporters: [] };
      works.set(context?.agent, work);
      work.reporters.push(...heard.splice(0));
      const cwds: Subject[] = scope.cwd === null ? [] : [`cwd:${scope.cwd}`];
      for (const subject of [...cwds, ...(shownBy(scope, context) ?? [])])
        if (!work.places.has(subject)) work.places.set(subject, row.head.time ?? '');
    }
    return works;
  }
}
