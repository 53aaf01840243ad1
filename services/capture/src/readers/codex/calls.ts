import { asId, asList, asObject, asText, isObject, type JsonObject } from '@weir/agents/json';
import { touchPatchedFiles, touchPathsInCode, touchUntraced } from '../paths/paths-in-text';
import { MAX_TRACED_CHARS, type Places } from '../paths/places';
import { looseFields, unescaped } from '../trail/loose-fields';
import { touchLooseFields } from '../trail/salvage';
import { touchArguments } from '../trail/tool-paths';
import type { Trail } from '../trail/trail';

const STILL_RUNNING = /(?:Process|Script) running with (session|cell) ID ([\w-]+)/;
const POLL_IN_SCRIPT = /session_id["']?\s{0,8}:\s{0,8}["']?([\w-]+)/g;
/** These belong to a call, whether or not they name it. */
const OF_A_CALL =
  /^(?:(?:CommandExecution|FileChange|McpToolCall|DynamicToolCall|ImageView)$|exec_command_|patch_apply_|mcp_tool_call_)/;
/** These run at the provider, so there is no call in the transcript. */
const HOSTED = /^(?:web_search|image_generation)/;
const MAX_SCRIPT_ID_CHARS = 256;

/** Whether an item names its call, and a call its tool and arguments, in the usual way. */
export function isUsualItem(item: JsonObject): boolean {
  if (item.call_id != null && asId(item.call_id) === undefined) return false;
  if (item.type !== 'function_call' && item.type !== 'custom_tool_call') return true;
  const args = item.arguments ?? item.input;
  return typeof item.name === 'string' && (typeof args === 'string' || isObject(args));
}

/** Follows Codex's tool calls to the outputs and events that belong to them. */
export class CodexCalls {
  constructor(
    private readonly trail: Trail,
    /** The JavaScript call under way, whose inner calls appear as events with ids of their own. */
    public script: string | undefined,
  ) {}

  read(item: JsonObject): void {
    const { type } = item;
    if (typeof type !== 'string') return;
    const id = asId(item.call_id);
    if (type.endsWith('_output')) this.readOutput(id, item.output);
    else if (HOSTED.test(type)) return;
    else if (type.endsWith('_call') && type !== 'view_image_tool_call')
      this.readCall(id ?? asId(item.id), item);
    else if (id !== undefined) this.readEvent(id, type, item);
    else if (OF_A_CALL.test(type)) this.readEvent(asId(item.id), type, item);
  }

  private readCall(id: string | undefined, call: JsonObject): void {
    const places = this.trail.newPlaces();
    const tool = asText(call.name) ?? '';
    const args = parsed(call.arguments ?? call.input ?? call.action);
    if (typeof args !== 'string') {
      const fields = asObject(args);
      if (tool.endsWith('write_stdin')) this.poll(`session ${asId(fields?.session_id)}`, places);
      else if (fields?.cell_id !== undefined) this.poll(`cell ${asId(fields.cell_id)}`, places);
      touchArguments(tool, args, places);
    } else if (tool === 'apply_patch') touchPatchedFiles(args, places);
    else {
      this.readScript(args, places);
      this.script = id?.slice(0, MAX_SCRIPT_ID_CHARS);
    }
    this.trail.call(id, places);
  }

  private readScript(code: string, places: Places): void {
    if (code.length > MAX_TRACED_CHARS) return touchUntraced(code, places);
    touchPathsInCode(code, places);
    if (code.includes('*** ')) touchPatchedFiles(unescaped(code), places);
    touchLooseFields([...looseFields(code)], places);
    if (!code.includes('write_stdin')) return;
    const handles = new Set(Array.from(code.matchAll(POLL_IN_SCRIPT), ([, handle]) => handle));
    for (const handle of handles) this.poll(`session ${handle}`, places);
  }

  private poll(handle: string, places: Places): void {
    const running = this.trail.calls.findRunning(handle);
    places.absorb(running);
    places.workdir = running?.workdir;
  }

  private readOutput(id: string | undefined, output: unknown): void {
    const call = this.trail.calls.answer(id);
    this.trail.inherit(call);
    if (id === this.script) this.script = undefined;
    const text = asText(output) ?? asText(asObject(asList(output)[0])?.text);
    const running = text === undefined ? null : STILL_RUNNING.exec(text.slice(0, 400));
    if (running) this.trail.calls.keepRunning(`${running[1]} ${running[2]}`, call ?? { retells: true });
  }

  /** An event may say more than its call did, such as the directory that a command really ran in. */
  private readEvent(id: string | undefined, type: string, event: JsonObject): void {
    const { trail } = this;
    const call = trail.calls.find(id);
    const script = call ? undefined : trail.calls.find(this.script);
    const startsHere = type.endsWith('_begin') || event.source === 'user_shell';
    if (call || !startsHere) trail.inherit(call ?? script);

    const places = trail.newPlaces();
    places.workdir = call?.workdir;
    const invocation = asObject(event.invocation) ?? event;
    const { cwd, command, changes, path, stdin } = event;
    touchArguments('', { cwd, command, changes, path, stdin }, places);
    touchArguments(asText(invocation.tool) ?? '', parsed(invocation.arguments), places);
    trail.line.absorb(places.toReach());

    const reach = { ...trail.line.toReach(), workdir: places.workdir };
    if (id !== undefined) trail.calls.revise(id, reach);
    if (id !== undefined && !call && !type.endsWith('_begin')) trail.calls.answer(id);
    if (script && this.script !== undefined) {
      places.absorb(script);
      trail.calls.revise(this.script, places.toReach());
    }
  }
}

/** Arguments come as JSON in a string, unless they are a patch, a script, malformed or too long. */
function parsed(args: unknown): unknown {
  if (typeof args !== 'string' || args.length > MAX_TRACED_CHARS || !/^\s{0,8}\{/.test(args)) return args;
  try {
    return JSON.parse(args);
  } catch {
    return args;
  }
}
