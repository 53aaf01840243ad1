import type { JsonObject } from '../json';
import type { LineFacts, LineFormat, ReaderContext } from './reader';

export const CONTEXT = { home: '/home/ada' };
export const SHOP = '/home/ada/shop';
export const DIARY = '/home/ada/diary';
export const ENTRY = `${DIARY}/monday.md`;

/** A string stands for a rejected line. Before each line whose index passes `restartsAt`, the reader is reopened. */
export function readAll(
  format: LineFormat,
  lines: readonly (JsonObject | string)[],
  restartsAt: (index: number) => boolean = () => true,
  hooks: Partial<ReaderContext> = {},
): LineFacts[] {
  const context = { ...CONTEXT, ...hooks };
  let reader = format.open(context);
  return lines.flatMap((line, index) => {
    if (restartsAt(index)) reader = format.open(context, JSON.parse(JSON.stringify(reader.save())));
    if (typeof line !== 'string') return [reader.read(line)];
    reader.salvage(line);
    return [];
  });
}

export function cutAfter(line: JsonObject, marker: string): string {
  const text = JSON.stringify(line);
  return text.slice(0, text.indexOf(marker) + marker.length);
}

export const claudeLines = {
  line: (type: string, fields: object = {}) => ({ type, sessionId: 's', cwd: SHOP, ...fields }),
  prompt: (content: unknown, fields: object = {}) =>
    claudeLines.line('user', { message: { content }, ...fields }),
  call: (id: string, name: string, input: unknown, fields: object = {}) =>
    claudeLines.line('assistant', {
      message: { content: [{ type: 'tool_use', id, name, input }] },
      ...fields,
    }),
  result: (id: string, fields: object = {}) => claudeLines.output(id, 'text', fields),
  output: (id: string, content: unknown, fields: object = {}) =>
    claudeLines.prompt([{ type: 'tool_result', tool_use_id: id, content }], fields),
};

export const codexLines = {
  meta: (fields: object = {}) => ({ type: 'session_meta', payload: { id: 's', cwd: SHOP, ...fields } }),
  turn: (cwd: string) => ({ type: 'turn_context', payload: { cwd, model: 'm' } }),
  event: (type: string, fields: object = {}) => ({ type: 'event_msg', payload: { type, ...fields } }),
  item: (type: string, fields: object = {}) => ({ type: 'response_item', payload: { type, ...fields } }),
  message: (role: string, text: string) => codexLines.item('message', { role, content: [{ text }] }),
  environment: (cwd: string) => `<environment_context>\n  <cwd>${cwd}</cwd>\n</environment_context>`,
  call: (id: string, name: string, args: object) =>
    codexLines.item('function_call', { name, call_id: id, arguments: JSON.stringify(args) }),
  output: (id: string, output = 'text') => codexLines.item('function_call_output', { call_id: id, output }),
};
