import { codeOf, messageOf, Problem } from '@weir/shared/contracts/problems';
import { printable } from './text';
import { columnsOf, cutEnd, fill } from './width';

/** The second is Windows' word for it. */
const READER_LEFT = ['EPIPE', 'EOF'];

const CLEAR_LINE = '\r\x1b[K';

/** All that a command prints. Text for people passes through `printable` here, so no caller can forget. */
export class Output {
  private hasWritten = false;
  private showsProgress = false;
  private writeError: Error | undefined;
  private lastWrite: Promise<unknown> = Promise.resolve();

  constructor(readonly isJson: boolean) {
    // Failures are taken from each write's callback.
    for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  }

  /** The command's answer: the value with `--json`, and otherwise lines for people. */
  result(value: unknown, describe: () => string[]): void {
    if (this.isJson) void this.write(`${JSON.stringify(value)}\n`);
    else this.say(describe());
  }

  /** Lines for people, left out with `--json`. */
  say(lines: string[]): void {
    if (!this.isJson) void this.write(lines.map((line) => forPeople(line, process.stdout)).join(''));
  }

  /** A remark on standard error. */
  note(line: string): void {
    this.progress(undefined);
    process.stderr.write(forPeople(line, process.stderr));
  }

  notes(lines: Iterable<string>): void {
    for (const line of lines) this.note(line);
  }

  fail({ status, code, message, details }: Problem): void {
    this.note(`weir: ${message}`);
    if (!this.hasWritten) this.result({ status, code, detail: message, ...details }, () => []);
  }

  /** Replaces the progress line on the terminal, or removes it. */
  progress(line: string | undefined): void {
    if (line === undefined && !this.showsProgress) return;
    this.showsProgress = line !== undefined;
    process.stderr.write(CLEAR_LINE + cutEnd(printable(line ?? ''), columnsOf(process.stderr) - 1));
  }

  /**
   * Whole lines of data: byte for byte to a pipe, and escaped like all else to a terminal. Resolves once they
   * have been taken, with false if nobody is reading any more.
   */
  write(bytes: string | Buffer): Promise<boolean> {
    this.progress(undefined);
    this.hasWritten = true;
    const written = new Promise<boolean>((resolve) => {
      process.stdout.write(process.stdout.isTTY ? escaped(bytes) : bytes, (error) => {
        this.writeError ??= error ?? undefined;
        resolve(!error);
      });
    });
    this.lastWrite = written;
    return written;
  }

  /** A reader that left early, as `head` does, is no failure. */
  async flush(): Promise<void> {
    await Promise.all([this.lastWrite, new Promise((resolve) => process.stderr.write('', resolve))]);
    if (this.writeError && !READER_LEFT.includes(codeOf(this.writeError) ?? '')) {
      throw new Problem(
        500,
        'output-failed',
        `The output could not be written: ${messageOf(this.writeError)}.`,
      );
    }
  }
}

/** On a terminal a long sentence is broken between words, but not inside a quoted command. */
function forPeople(line: string, stream: NodeJS.WriteStream): string {
  const text = printable(line);
  if (!stream.isTTY || !/^\S.*[.?]$/.test(text)) return `${text}\n`;
  return `${fill(text.match(/(?<=^| )(?:"weir [^"]*")?[^ ]*/g) ?? [], columnsOf(stream)).join('\n')}\n`;
}

/** JSON may hold C1 and bidi controls as they are, and tabs and returns as white space. */
function escaped(lines: string | Buffer): string {
  return lines
    .toString()
    .replace(/[\t\r]/g, ' ')
    .replace(/[^\n]+/g, printable);
}
