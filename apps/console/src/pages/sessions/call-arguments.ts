import type { ToolCall } from '@weir/agents/events';
import { asObject, textOf } from '@weir/agents/json';
import { tryParseJson } from '../../ui/json';

const SUBJECT_ARGUMENTS = ['command', 'cmd', 'file_path', 'pattern', 'path', 'url', 'query', 'description'];

/** A call's arguments by name. Those that have no names are one argument, named "". */
export function argumentsOf({ input }: ToolCall): [string, string][] {
  const named = Object.entries(asObject(typeof input === 'string' ? tryParseJson(input) : input) ?? {});
  return named.length > 0 ? named.map(([name, value]) => [name, textOf(value)]) : [['', textOf(input)]];
}

/** The argument that says best what a call did. */
export function subjectOf(call: ToolCall): string {
  const named = new Map(argumentsOf(call));
  return named.get(SUBJECT_ARGUMENTS.find((name) => named.has(name)) ?? '') ?? textOf(call.input);
}
