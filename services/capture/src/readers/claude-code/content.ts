import { asId, asList, asObject, asText, insideTag, isObject, type JsonObject } from '@weir/agents/json';
import type { Places } from '../paths/places';
import { touchShellPaths } from '../shell/touch-shell-paths';
import { touchArguments, touchResultFields } from '../trail/tool-paths';
import type { Trail } from '../trail/trail';

/** Stands for the id of the command that the user last ran with `!`. */
export const SHELL_ESCAPE = '!';

const POLLS = /^(?:BashOutput|TaskOutput|AgentOutput|KillShell|KillBash|TaskStop)/;
const STARTED_IN_BACKGROUND = /^Command .{0,80}?background.{0,40}? ID: ([\w-]+)/;
/** Files in which the client keeps a call's output, named after the call or its handle. */
const OUTPUT_FILE = /[\\/](?:tasks[\\/]([\w-]+)\.output|tool-results[\\/]([\w-]+)\.\w+)$/;
const NAMED_FILE =
  /^(?:<ide_opened_file>The user opened the file (.+) in the IDE|<ide_selection>The user selected the lines \d+ to \d+ from (.+):$|\[Image:? source: (.+)\]|Base directory for this skill: (.+))/m;

/** `mcp_tool_use` is a `tool_use` too. The usual types come first, because comparing them costs least. */
function kindOf(type: string): string {
  if (type === 'tool_use' || type === 'tool_result' || type === 'text' || type === 'thinking') return type;
  return /tool_(?:use|result)$/.exec(type)?.[0] ?? type;
}

/** Text, or blocks that each have a type. `hasResult` says that one of them must be a call's result. */
export function isUsualContent(content: unknown, hasResult: boolean): boolean {
  if (!Array.isArray(content)) return typeof content === 'string' && !hasResult;
  let lacksResult = hasResult;
  for (const block of content) {
    if (!isObject(block) || typeof block.type !== 'string') return false;
    const kind = kindOf(block.type);
    if (kind === 'tool_result') lacksResult = false;
    else if (kind === 'tool_use' && !(asText(block.name) && isObject(block.input))) return false;
  }
  return !lacksResult;
}

/** Reads a message's content, which is text or a list of blocks. */
export function readContent(content: unknown, line: JsonObject, trail: Trail): void {
  const isReply = line.type === 'assistant';
  if (typeof content === 'string' && !isReply) readUserText(content, trail);
  for (const block of isObject(content) ? [content] : asList(content)) {
    if (!isObject(block) || typeof block.type !== 'string') continue;
    const kind = kindOf(block.type);
    if (kind === 'text') {
      if (!isReply && typeof block.text === 'string') readUserText(block.text, trail);
    } else if (kind === 'tool_use') readCall(block, trail);
    else if (kind === 'tool_result') readResult(block, line.toolUseResult, trail);
    else if (!isReply) touchResultFields(block, trail.line);
  }
  if (typeof line.toolUseResult === 'object') touchResultFields(line.toolUseResult, trail.line);
}

function readCall(block: JsonObject, trail: Trail): void {
  const tool = asText(block.name) ?? '';
  const places = trail.newPlaces();
  touchArguments(tool, block.input, places);
  if (POLLS.test(tool)) {
    const input = asObject(block.input);
    const handle = asId(input?.bash_id ?? input?.task_id ?? input?.shell_id ?? input?.agentId);
    places.absorb(trail.calls.findRunning(handle));
  }
  inheritThroughOutputFiles(places, trail);
  trail.call(asId(block.id), places);
}

function inheritThroughOutputFiles(places: Places, trail: Trail): void {
  for (const path of places.touched) {
    const match = OUTPUT_FILE.exec(path);
    const id = match?.[1] ?? match?.[2];
    if (id !== undefined) places.absorb(trail.calls.findRunning(id) ?? trail.calls.find(id));
  }
}

function readResult(block: JsonObject, details: unknown, trail: Trail): void {
  const call = trail.calls.answer(asId(block.tool_use_id));
  trail.inherit(call);
  const result = asObject(details);
  const text = asText(block.content) ?? asText(asObject(asList(block.content)[0])?.text) ?? '';
  const handle =
    asId(result?.backgroundTaskId ?? (result?.isAsync ? result.agentId : undefined)) ??
    STARTED_IN_BACKGROUND.exec(text)?.[1];
  if (handle !== undefined && call) trail.calls.keepRunning(handle, call);
}

/** The client writes the user's shell escapes, open files and notifications as tagged text. */
function readUserText(text: string, trail: Trail): void {
  if (!/^(?:\s{0,8}<|\[Image|Base directory)/.test(text)) return;
  const command = insideTag(text, 'bash-input');
  if (command !== undefined) {
    const places = trail.newPlaces();
    touchShellPaths(command, places);
    trail.call(SHELL_ESCAPE, places);
  } else if (/^\s*<bash-std(?:out|err)>/.test(text)) trail.inherit(trail.calls.answer(SHELL_ESCAPE));

  for (const notice of text.split(/<(?:task|bash|agent)-notification>/).slice(1)) {
    const handle =
      insideTag(notice, 'task-id') ?? insideTag(notice, 'shell-id') ?? insideTag(notice, 'agent-id');
    trail.inherit(trail.calls.findRunning(handle) ?? trail.calls.find(insideTag(notice, 'tool-use-id')));
  }

  const file = NAMED_FILE.exec(text.slice(0, 4096))?.slice(1).find(Boolean);
  if (file !== undefined) trail.line.touch(file);
}
