import type { LineContext, Link } from '@weir/agents/context';
import type { Line } from '../../rows/lines/line-splitter';
import type { LineFacts } from '@weir/agents/reading/reader';
import { isoTime } from '@weir/agents/iso-time';
import type { Reach } from '@weir/agents/reading/paths/places';
import { addCopies } from '../../rows/drafts/row-context';
import { type AgentLine, findNear, workUntil } from './agent-files';
import type { LineSource } from './line-source';
import { LineWaits } from './line-waits';
import type { OpenFile } from '../sources/open-file';

const MAX_AGENT_DEPTH = 8;

/** Gives the reports in one transcript the places of the sub-agents that wrote them. */
export class AgentReports {
  /** Of the line being read: its time, and the agents whose reports it carries, with whether each is known. */
  private time: unknown;
  private readonly reporters = new Map<string, boolean>();

  constructor(
    private readonly source: LineSource,
    private readonly readerOf: (file: OpenFile) => (line: Line) => AgentLine | undefined,
  ) {}

  beginLine(time: unknown): void {
    this.time = time;
    if (this.reporters.size > 0) this.reporters.clear();
  }

  placesOf(id: string, session: string, isTold: boolean): Reach | undefined {
    const { file, client, depth = 0 } = this.source;
    const path =
      file && depth < MAX_AGENT_DEPTH
        ? findNear(file.path, client.reader.agentFile(id, session), id, session)
        : undefined;
    const work = path === undefined ? undefined : workUntil(path, isoTime(this.time), this.readerOf);
    const mayCome =
      file && !file.isIdle && (path !== undefined || client.reader.hasOwnName(file.path, session));
    if (!isTold && !work?.isWhole && mayCome)
      throw new LineWaits(`A report waits for the transcript of the sub-agent ${id}.`);
    const places = work?.places ?? this.source.agentPlaces?.(client.reader.reportOf(id), isoTime(this.time));
    this.reporters.set(id, isTold || places !== undefined);
    return places;
  }

  /** Paths do not say all that a sub-agent has seen, and its rows may come later than its report. */
  link(context: LineContext, { isReportUnknown }: LineFacts): void {
    if (this.reporters.size === 0 && !isReportUnknown) return;
    const links = Array.from(this.reporters, ([id, isKnown]): Link => {
      const link = this.source.client.reader.reportOf(id);
      return isKnown || !isReportUnknown ? link : { ...link, ifUnknown: 'awaited' };
    });
    if (isReportUnknown && links.every(({ ifUnknown }) => !ifUnknown))
      links.push({ kind: 'copy', ifUnknown: 'private' });
    addCopies(context, links);
  }
}
