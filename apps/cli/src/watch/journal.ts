import type { FileNote, HeldCount, ImportResult, Rejection, SinkFailure } from '@weir/shared/contracts/api';
import { describeFailure } from '../reports/export-report';
import { describeHeld } from '../reports/held-report';
import { describeRejection, describeWarning } from '../reports/import-report';
import { capped } from '../terminal/text';

const SUMMED = ['rows', 'duplicates', 'ignored', 'redacted'] as const;

/** What a watch has done so far. It tells of each fault once, however often that recurs. */
export class Journal {
  private readonly sums = { rows: 0, duplicates: 0, ignored: 0, redacted: 0 };
  private lastFullPass: Pick<ImportResult, 'files' | 'pending' | 'skipped'> = {
    files: 0,
    pending: 0,
    skipped: [],
  };
  private readonly rejected = new Map<string, Rejection>();
  private readonly waiting = new Map<string, FileNote>();
  private failingSinks = new Map<string, string>();
  private heldSessions = 0;
  private readonly warnings = new Set<string>();

  constructor(private readonly note: (line: string) => void) {}

  get waitingFiles(): string[] {
    return [...this.waiting.keys()];
  }

  /** `paths` are those imported, if not all. Gives the rejections that are news. */
  addImport(result: ImportResult, paths?: string[]): Rejection[] {
    for (const name of SUMMED) this.sums[name] += result[name];
    if (paths) {
      for (const path of paths) this.waiting.delete(path);
    } else {
      this.waiting.clear();
      this.lastFullPass = result;
    }
    for (const note of result.waiting) this.waiting.set(note.file, note);

    const news = result.rejected.filter((rejection) => !this.rejected.has(describeRejection(rejection)));
    for (const rejection of news) this.rejected.set(describeRejection(rejection), rejection);
    return news;
  }

  tellImport(result: ImportResult, paths?: string[]): void {
    for (const line of capped(this.addImport(result, paths), describeRejection)) this.note(line);
    for (const line of capped(result.warnings ?? [], describeWarning)) this.warn(line);
  }

  /** Takes all the sinks that fail now. */
  setFailures(failures: SinkFailure[]): void {
    this.failingSinks = new Map(failures.map(({ sink, code }) => [sink, code]));
  }

  tellFailures(failures: SinkFailure[]): void {
    const before = this.failingSinks;
    this.setFailures(failures);
    for (const failure of failures)
      if (before.get(failure.sink) !== failure.code) this.note(describeFailure(failure));
    for (const sink of before.keys())
      if (!this.failingSinks.has(sink)) this.note(`Sink ${sink} is no longer failing.`);
  }

  setHeld(held: HeldCount | undefined): void {
    this.heldSessions = held?.sessions ?? 0;
  }

  /** Only when there are more, since a held session goes on adding rows. */
  tellHeld(held: HeldCount): void {
    if (held.sessions > this.heldSessions) for (const line of describeHeld(held)) this.note(line);
    this.setHeld(held);
  }

  warn(text: string): void {
    if (!this.warnings.has(text)) this.note(text);
    this.warnings.add(text);
  }

  total(): ImportResult {
    const { files, pending, skipped } = this.lastFullPass;
    return {
      files,
      ...this.sums,
      pending,
      rejected: [...this.rejected.values()],
      skipped,
      waiting: [...this.waiting.values()],
    };
  }
}
