import { USAGE_KINDS } from '@weir/agents/usage';
import { seal, unseal } from '@weir/shared/platform/sealing';
import { eachLine, type SegmentIndex } from '@weir/shared/store/segments';
import { isReplyRecord, isUserLine, type Mark, markOf, type RowMark, usageFormatOf } from './mark';

/** Under another name here, every stored summary is made anew from its rows. */
const SUMMARY = 'usage/2';
const MARK_BYTES = 11 * 8;
const KINDS = Object.values(USAGE_KINDS).flat();

/** Gathers the marks of one segment's rows. */
export class SummaryBuilder {
  private readonly added: { mark: Mark; row: number; scope: number; time: string | null }[] = [];
  private namesRequests = false;

  add(marks: Mark[], row: number, scope: number, time: string | null): void {
    const [mark] = marks;
    if (!mark) return;
    if (isReplyRecord(mark.kind)) this.namesRequests = mark.link !== 0;
    // User lines serve only to part replies that no request id tells apart.
    else if (this.namesRequests && isUserLine(mark.kind)) return;
    const before = this.added.at(-1);
    // Rows of one scope are shown, hidden and erased together, so of a reply's records there the last will do.
    const follows = before?.scope === scope && (time ?? '') >= (before.time ?? '');
    if (follows && replaces(mark, before.mark)) this.added.pop();
    for (const one of marks) this.added.push({ mark: one, row, scope, time });
  }

  marks(): RowMark[] {
    return this.added.map(({ mark, row, time }) => {
      const { kind, id, link, agent, model, input, output, cacheRead, cacheWrite } = mark;
      const timeMs = time === null ? NaN : Date.parse(time);
      return { kind, id, link, agent, model, input, output, cacheRead, cacheWrite, row, timeMs };
    });
  }
}

function replaces(mark: Mark, before: Mark): boolean {
  const isSameReply = mark.kind === before.kind && mark.id === before.id && mark.link === before.link;
  return (
    mark.kind === 'reply' &&
    mark.link !== 0 &&
    isSameReply &&
    mark.agent === before.agent &&
    mark.output >= before.output
  );
}

/** For a segment that has no summary. `scopes` has an entry for each row. */
export function summarise(index: SegmentIndex, lines: Buffer, scopes: number[]): RowMark[] {
  const builder = new SummaryBuilder();
  [...eachLine(lines)].forEach((line, row) => {
    const { id, time, data } = JSON.parse(line.toString()) as {
      id: string;
      time: string | null;
      data: unknown;
    };
    const marks = markOf(index.source, index.session, id, data);
    if (marks) builder.add(marks, row, scopes[row]!, time);
  });
  return builder.marks();
}

/** Under the segment's own key, so it goes with the rows. A count of marks, the marks, then the models' names. */
export function sealSummary(key: Uint8Array, { source }: SegmentIndex, marks: RowMark[]): Buffer | undefined {
  if (!usageFormatOf(source)) return undefined;
  const models = new Map([...new Set(marks.map(({ model }) => model))].map((model, at) => [model, at]));
  const names = Buffer.from(JSON.stringify([...models.keys()]));
  const plain = Buffer.allocUnsafe(4 + marks.length * MARK_BYTES + names.length);
  const view = new DataView(plain.buffer, plain.byteOffset, plain.length);
  let at = plain.writeUInt32BE(marks.length);
  const put = (value: number): void => {
    view.setFloat64(at, value);
    at += 8;
  };
  for (const mark of marks) {
    put(KINDS.indexOf(mark.kind));
    put(mark.id);
    put(mark.link);
    put(mark.agent);
    put(models.get(mark.model)!);
    put(mark.input);
    put(mark.output);
    put(mark.cacheRead);
    put(mark.cacheWrite);
    put(mark.row);
    put(mark.timeMs);
  }
  names.copy(plain, at);
  return seal(key, plain, SUMMARY);
}

/** Undefined if there is none, if it is of another version, or if its rows have been sealed again without it. */
export function openSummary(key: Uint8Array, sealed: Uint8Array | null | undefined): RowMark[] | undefined {
  if (!sealed?.length) return undefined;
  let plain: Buffer;
  try {
    plain = unseal(key, sealed, SUMMARY);
  } catch {
    return undefined;
  }
  const length = plain.readUInt32BE();
  const models = JSON.parse(plain.toString('utf8', 4 + length * MARK_BYTES)) as (string | null)[];
  const view = new DataView(plain.buffer, plain.byteOffset + 4);
  let at = -8;
  const next = (): number => view.getFloat64((at += 8));
  return Array.from({ length }, () => ({
    kind: KINDS[next()]!,
    id: next(),
    link: next(),
    agent: next(),
    model: models[next()] ?? null,
    input: next(),
    output: next(),
    cacheRead: next(),
    cacheWrite: next(),
    row: next(),
    timeMs: next(),
  }));
}

/** The marks of the rows that stay, at their new places. `keeps` has an entry for each row. */
export function keepMarks(marks: RowMark[] | undefined, keeps: boolean[]): RowMark[] | undefined {
  let kept = 0;
  const places = keeps.map((stays) => (stays ? kept++ : -1));
  return marks?.filter(({ row }) => keeps[row]).map((mark) => ({ ...mark, row: places[mark.row]! }));
}
