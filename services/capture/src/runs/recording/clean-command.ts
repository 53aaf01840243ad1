import { Problem } from '@weir/shared/contracts/problems';
import { MAX_LINE_BYTES } from '../../rows/lines/line-splitter';
import { redact } from '../../rows/redaction/redact';
import type { RunCommand } from '../model/commands';

/** Leaves room for the ids and names that a row's data repeats, so that another Weir will take the row. */
export const MAX_PAYLOAD_BYTES = MAX_LINE_BYTES - 16 * 1024;

const TEXT_MEMBERS = new Set(['cwd', 'name', 'agent', 'model', 'task', 'executionId']);
/** Valid JSON holds a line break only between its tokens. */
const LINE_BREAKS = /[\r\n][ \t\r\n]*/g;

/** Fits a command's payloads for a row: on one line, within the limit, and without secrets. */
export function cleanCommand(command: RunCommand, redacts: boolean, redacted: WeakSet<object>): RunCommand {
  const clean = <Part extends object>(part: Part): Part => cleanPart(part, redacts, redacted);
  switch (command.type) {
    case 'start-run':
      return { ...command, opening: clean(command.opening) };
    case 'start-episode':
      return { ...command, opening: clean(command.opening) };
    case 'record-steps':
      return { ...command, steps: command.steps.map(clean) };
    case 'end-episode':
    case 'end-run':
      return { ...command, closing: clean(command.closing) };
    case 'pin-run':
      return command;
    case 'import-run': {
      const episodes = command.episodes.map(({ id, opening, steps, closing }) => ({
        id,
        opening: clean(opening),
        steps: steps.map(clean),
        closing: clean(closing),
      }));
      return { ...command, opening: clean(command.opening), episodes, closing: clean(command.closing) };
    }
  }
}

function cleanPart<Part extends object>(part: Part, redacts: boolean, redacted: WeakSet<object>): Part {
  const cleaned = { ...part } as Record<string, unknown>;
  const withoutSecrets = (json: string): string => {
    const result = redacts ? redact(json) : json;
    if (result !== json) redacted.add(cleaned);
    return result;
  };
  let bytes = 0;
  for (const name in cleaned) {
    const value = cleaned[name];
    if (Buffer.isBuffer(value)) {
      // One character a byte, which turns back into the very same bytes.
      const sent = value.toString('latin1');
      const kept = withoutSecrets(sent.replace(LINE_BREAKS, ''));
      if (kept !== sent) cleaned[name] = Buffer.from(kept, 'latin1');
      bytes += kept.length;
    } else if (typeof value === 'string' && TEXT_MEMBERS.has(name)) {
      cleaned[name] = JSON.parse(withoutSecrets(JSON.stringify(value)));
    }
  }
  if (bytes > MAX_PAYLOAD_BYTES) {
    const message = `A step is over the limit of ${MAX_PAYLOAD_BYTES} bytes (64 MiB less 16 KiB). Nothing was stored.`;
    throw new Problem(413, 'payload-too-large', message);
  }
  return cleaned as Part;
}
