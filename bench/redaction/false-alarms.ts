// Counts the lines of source and docs under a directory that the redactor changes, and prints each change.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { redact } from '../../services/capture/src/rows/redaction/redact';

const SOURCE_AND_DOCS =
  /\.(?:[cm]?[jt]sx?|json|md|markdown|txt|ya?ml|toml|ini|sh|py|html|css|c|cc|h|proto|sql)$/;
/** One line in so many may change, at most. */
const BUDGET = 10_000;
const CONTEXT_CHARACTERS = 60;

/** A file as Claude Code's Read tool reports it, in a line of a transcript. */
function throughRedactor(lines: string[]): { before: string[]; after: string[] } {
  const before = lines.map((line, index) => `${index + 1}\t${line}`);
  const row = JSON.stringify({ type: 'tool_result', content: before.join('\n') });
  const redacted = redact(row);
  if (redacted === row) return { before, after: before };
  return { before, after: (JSON.parse(redacted) as { content: string }).content.split('\n') };
}

function excerpt(line: string, redacted: string): string {
  const at = Math.max(0, redacted.indexOf('[redacted:'));
  const from = Math.max(0, at - CONTEXT_CHARACTERS);
  return `${line.slice(from, at)}»${line.slice(at, at + CONTEXT_CHARACTERS)}`;
}

const root = resolve(process.argv[2] ?? 'node_modules');
const total = { files: 0, lines: 0, changed: 0 };
for (const entry of readdirSync(root, { recursive: true, withFileTypes: true })) {
  if (!entry.isFile() || !SOURCE_AND_DOCS.test(entry.name)) continue;
  const file = join(entry.parentPath, entry.name);
  const lines = readFileSync(file, 'utf8').split('\n');
  total.files++;
  total.lines += lines.filter((line) => line.trim() !== '').length;
  const { before, after } = throughRedactor(lines);
  if (after === before) continue;
  // By number, since one marker can take the place of several lines.
  const kept = new Map(after.map((line) => [parseInt(line), line]));
  for (const [index, line] of before.entries()) {
    const redacted = kept.get(index + 1) ?? '';
    if (redacted === line) continue;
    total.changed++;
    console.log(`${relative(root, file)}:${index + 1}: ${excerpt(line, redacted)}`);
  }
}

const rate = (total.changed / Math.max(1, total.lines)) * BUDGET;
console.log(
  `${total.changed} of ${total.lines} lines in ${total.files} files changed: ${rate.toFixed(2)} in ${BUDGET}`,
);
if (rate > 1) process.exitCode = 1;
