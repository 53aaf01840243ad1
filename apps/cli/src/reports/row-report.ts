import { clientOf } from '@weir/agents/clients';
import type { ConversationEvent } from '@weir/agents/events';
import { asObject } from '@weir/agents/json';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { moment, printable } from '../terminal/text';
import { cutEnd, padEnd } from '../terminal/width';

/** Where other data, and a call's input, usually keep their words, the likeliest first. */
const TEXT_KEYS = [
  'text',
  'summary',
  'message',
  'payload',
  'content',
  'input',
  'command',
  'arguments',
  'output',
];
const MAX_DEPTH = 6;
const MIN_WIDTH = 40;
/** Below this, the source gives its place to the text. */
const ROOMY_WIDTH = 100;

/** One line that fits the terminal: when, whose, what kind, and how its text starts. */
export function describeRow(line: string, columns: number): string {
  const { time, source, session, type, data } = JSON.parse(line) as ReplyOf<'queryRows'>;
  const width = Math.max(columns, MIN_WIDTH);
  const events = clientOf(source)?.conversation.eventsOf(asObject(data) ?? {}) ?? [];
  const gist = (wordsIn(events.map(contentOf), 0) ?? wordsIn(data, 0) ?? JSON.stringify(data))
    .slice(0, 2 * width)
    .replace(/\s+/g, ' ')
    .trim();
  const cells = [
    cell(moment(time), 19),
    ...(width >= ROOMY_WIDTH ? [cell(source, 11)] : []),
    cell(session.slice(0, 8), 8),
    cell(type ?? '-', 13),
  ];
  return cutEnd([...cells, printable(gist)].join('  '), width);
}

function cell(text: string, width: number): string {
  return padEnd(cutEnd(printable(text), width), width);
}

function contentOf(event: ConversationEvent): unknown {
  if (event.kind === 'call') return event.input;
  return event.kind === 'result' ? event.content : 'text' in event && event.text;
}

function wordsIn(value: unknown, depth: number): string | undefined {
  if (typeof value === 'string') return value || undefined;
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return undefined;
  const members = Array.isArray(value)
    ? value
    : TEXT_KEYS.map((key) => (value as Record<string, unknown>)[key]);
  for (const member of members) {
    const words = wordsIn(member, depth + 1);
    if (words) return words;
  }
  return undefined;
}
