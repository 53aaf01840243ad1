import { crc32 } from 'node:zlib';
import { asList, asObject, asText, isObject, type JsonObject } from '../../json';
import type { LineFacts } from '../../reading/reader';
import type { Reach } from '../../reading/paths/places';
import { sizeInChars } from '../../reading/state/call-ledger';

const MAX_CHARS = 131_072;
const CHARS_PER_KEY = 40;

export interface SavedUnsent {
  /** The id of the reply that these lines follow. */
  after?: string;
  keys: string[];
  reaches: Reach[];
  chars: number;
}

/** The prompts, results and attachments since the model's last reply, which the next request's blobs repeat. */
export class Unsent {
  private lines: SavedUnsent;

  constructor(saved: SavedUnsent | undefined) {
    this.lines = saved ? structuredClone(saved) : { keys: [], reaches: [], chars: 0 };
  }

  note(line: JsonObject, { cwd, touched, searched, retells }: LineFacts): void {
    const { lines } = this;
    if (line.type === 'assistant') {
      // A quick call's result is written between the lines of one reply.
      const after = asText(asObject(line.message)?.id)?.slice(0, CHARS_PER_KEY);
      if (after === undefined || after !== lines.after)
        this.lines = { after, keys: [], reaches: [], chars: 0 };
    } else if ((line.type === 'user' || line.type === 'attachment') && lines.chars <= MAX_CHARS) {
      const reach: Reach = { cwd, touched, searched, retells: retells || undefined };
      const keys = isObject(line.message)
        ? keysOf(line.message.content)
        : asList(line.rendered).flatMap((part) => keysOf(asObject(part)?.content));
      lines.chars += sizeInChars(reach) + keys.length * CHARS_PER_KEY;
      if (lines.chars > MAX_CHARS) return;
      lines.reaches.push(reach);
      lines.keys.push(...keys);
    }
  }

  /** Undefined unless each part of the message is known to be one of these lines. */
  repeatedBy(message: JsonObject | undefined): readonly Reach[] | undefined {
    const { keys, reaches, chars } = this.lines;
    if (message?.role === 'assistant' || chars > MAX_CHARS) return undefined;
    const wanted = keysOf(message?.content);
    return wanted.length > 0 && wanted.every((key) => keys.includes(key)) ? reaches : undefined;
  }

  save(): SavedUnsent {
    return structuredClone(this.lines);
  }
}

function keysOf(content: unknown): string[] {
  return (typeof content === 'string' ? [{ text: content }] : asList(content)).map((part) => {
    const block = asObject(part);
    const id = asText(block?.tool_use_id);
    if (id !== undefined) return id.slice(-CHARS_PER_KEY);
    const text = (asText(block?.text) ?? asText(asObject(block?.source)?.data) ?? '').trim();
    return `${text.length} ${crc32(text)}`;
  });
}
