import { messageHash, type SegmentIndex } from '@weir/shared/store/segments';
import { SummaryBuilder } from '../usage/summary';
import { addToRuns, type Draft, sealRows } from './draft';
import { LineBuffer } from './line-buffer';
import type { Row } from './row';
import { ScopeList } from './scope-list';

const SEGMENT_BYTES = 1024 * 1024;
/** A compressor takes its memory when it is queued, not when it runs. */
const SEALED_AT_ONCE = 32;
const json = JSON.stringify;

/** Gathers rows into drafts of one session each, in order. */
export class DraftBuilder {
  /** Of all rows added since the last `take`. */
  bytes = 0;
  /** By session, and then by source. */
  private readonly open = new Map<string, Map<string, OpenDraft>>();
  private latest: OpenDraft | undefined;
  private closed: Promise<Draft>[] = [];

  constructor(
    private readonly actor: string,
    private readonly agent?: string,
  ) {}

  add(row: Row): void {
    // A path can expose the session, so the rows of its other sources must stay on their side of this one.
    if (row.scope.paths && this.hasOtherSource(row)) this.close(row.session);
    else if (this.hasOtherSender(row)) this.close(row.session);
    const draft = this.draftFor(row);
    this.bytes += draft.add(row);
    if (draft.lines.length >= SEGMENT_BYTES) this.close(row.session);
  }

  /** Resolves when the drafts that are full have been sealed. */
  async sealed(): Promise<void> {
    await Promise.all(this.closed);
  }

  /** Closes what is open, and hands over every draft. They are sealed in the background. */
  take(): Promise<Draft[]> {
    const open = [...this.open.values()].flatMap((bySource) => [...bySource.values()]);
    const drafts = [Promise.all(this.closed), closeAll(open)];
    this.open.clear();
    this.latest = undefined;
    this.closed = [];
    this.bytes = 0;
    return Promise.all(drafts).then((groups) => groups.flat());
  }

  private draftFor(row: Row): OpenDraft {
    const { source, session } = row;
    if (this.latest?.index.session === session && this.latest.index.source === source) return this.latest;
    const bySource = this.open.get(session) ?? new Map<string, OpenDraft>();
    this.latest =
      bySource.get(source) ??
      new OpenDraft({ source, session, actor: this.actor, scopes: [], runs: [] }, this.agent, row);
    this.open.set(session, bySource.set(source, this.latest));
    return this.latest;
  }

  private hasOtherSource({ source, session }: Row): boolean {
    const bySource = this.open.get(session);
    return bySource !== undefined && (bySource.size > 1 || !bySource.has(source));
  }

  private hasOtherSender({ session, statedSender }: Row): boolean {
    const { latest } = this;
    const open = latest?.index.session === session ? latest : this.open.get(session)?.values().next().value;
    return open !== undefined && open.statedSender !== statedSender;
  }

  private close(session: string): void {
    for (const draft of this.open.get(session)!.values()) this.closed.push(draft.close());
    this.open.delete(session);
    this.latest = undefined;
  }
}

async function closeAll(open: OpenDraft[]): Promise<Draft[]> {
  const drafts: Draft[] = [];
  while (open.length > 0) {
    drafts.push(...(await Promise.all(open.splice(0, SEALED_AT_ONCE).map((draft) => draft.close()))));
  }
  return drafts;
}

class OpenDraft {
  readonly lines = new LineBuffer();
  readonly statedSender: string | undefined;
  private readonly machine: string | null;
  private readonly rowKeys: string[] = [];
  private readonly redacted = new Map<number, string>();
  private readonly partOf = new Map<number, string>();
  private readonly joined = new Set<number>();
  private readonly messageHashes: number[] = [];
  private readonly origins = new Set<string>();
  private readonly scopes: ScopeList;
  private readonly usage = new SummaryBuilder();
  private isAllNew = true;
  /** The members that seldom differ from one row to the next, spelt out once. */
  private shared: { machine: string | null; cwd: string | null; text: string } | undefined;
  private file: { name?: string; text: string } = { text: '' };

  constructor(
    readonly index: SegmentIndex,
    private readonly agent: string | undefined,
    first: Row,
  ) {
    this.statedSender = first.statedSender;
    this.machine = first.machine;
    this.scopes = new ScopeList(index);
  }

  /** Returns the size of the row's line. */
  add(row: Row): number {
    const head = `{"id":${json(row.id)},${this.sharedMembers(row)},"time":${json(row.time)},"type":${json(row.type)}${this.placeInFile(row)},"paths":${json(row.paths)},"data":`;
    const bytes = this.lines.add(head, row.data);
    if (row.isRedacted) this.redacted.set(this.rowKeys.length, row.id);
    if (row.partOf !== undefined) this.partOf.set(this.rowKeys.length, row.partOf);
    if (row.isJoined) this.joined.add(this.rowKeys.length);
    if (row.messageId !== undefined) this.messageHashes.push(...messageHash(row.messageId));
    row.origins?.forEach((origin) => this.origins.add(origin));
    this.isAllNew &&= row.isNew === true;
    // A side file is judged as the row before it is, unless that one ended a draft.
    const scope =
      (row.partOf === undefined ? undefined : this.index.runs.at(-1)?.[0]) ?? this.scopes.placeOf(row);
    if (row.usage) this.usage.add(row.usage, this.rowKeys.length, scope, row.time);
    this.rowKeys.push(row.key);
    this.widenTimes(row.time);
    addToRuns(this.index.runs, scope, bytes);
    return bytes;
  }

  async close(): Promise<Draft> {
    const { rowKeys, redacted, partOf, joined, agent, isAllNew } = this;
    const notes = { messageHashes: Uint32Array.from(this.messageHashes), origins: [...this.origins] };
    const sealed = await sealRows(this.index, rowKeys.length, this.lines.take(), this.usage.marks());
    return {
      ...sealed,
      rowKeys,
      redacted,
      partOf,
      joined,
      agent,
      statedSender: this.statedSender,
      machine: this.machine,
      isAllNew,
      ...notes,
      moves: this.scopes.moves(),
    };
  }

  private sharedMembers({ machine, scope, cwd = scope.cwd }: Row): string {
    if (this.shared?.machine !== machine || this.shared.cwd !== cwd) {
      const { source, actor, session } = this.index;
      this.shared = { machine, cwd, text: json({ source, actor, machine, session, cwd }).slice(1, -1) };
    }
    return this.shared.text;
  }

  /** Before `paths`, because readers find `data` by the bracket that ends those. */
  private placeInFile({ file: name, line }: Row): string {
    if (this.file.name !== name)
      this.file = { name, text: name === undefined ? '' : `,"file":${json(name)}` };
    return line === undefined ? this.file.text : `${this.file.text},"line":${line}`;
  }

  private widenTimes(time: string | null): void {
    if (time === null) return;
    const times = (this.index.times ??= [time, time]);
    if (time < times[0]) times[0] = time;
    if (time > times[1]) times[1] = time;
  }
}
