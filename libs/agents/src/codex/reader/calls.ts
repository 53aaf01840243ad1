import { asId, asList, asObject, asText, isObject, type JsonObject, NONE } from '../../json';
import { touchSpelt } from '../../reading/output/touch-shown';
import { touchPatchedFiles, touchPathsInCode, touchUntraced } from '../../reading/paths/paths-in-text';
import { type Call, MAX_TRACED_CHARS, type Places } from '../../reading/paths/places';
import { looseFields, unescaped } from '../../reading/state/loose-fields';
import { touchLooseFields } from '../../reading/state/salvage';
import { textsOf } from '../../reading/state/texts-of';
import { touchArguments } from '../../reading/state/tool-paths';
import type { Trail } from '../../reading/state/trail';
import { withoutHeader } from './input-text';
import { parsed } from './parsed';
import { AGENT_TOOL } from './reports';

const STILL_RUNNING = /(?:Process|Script) running with (session|cell) ID ([\w-]+)/;
const POLL_IN_SCRIPT = /session_id["']?\s{0,8}:\s{0,8}["']?([\w-]+)/g;
/** These belong to a call, whether or not they name it. */
const OF_A_CALL =
  /^(?:(?:CommandExecution|FileChange|McpToolCall|DynamicToolCall|ImageView)$|exec_command_|patch_apply_|mcp_tool_call_)/;
/** These run at the provider, so there is no call in the transcript. */
const HOSTED = /^(?:web_search|image_generation)/;
/** These give a file's content, a page, or the client's own words. */
const OPAQUE_TOOL = /^(?:apply_patch|update_plan|view_image|tool_search|web\b.*)$/;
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
    // Its other arguments name agents, as in `/root/look`.
    if (AGENT_TOOL.test(tool) && !tool.startsWith('mcp') && isObject(args)) {
      for (const prompt of [...textsOf(args.message), ...textsOf(args.items)])
        touchSpelt(prompt, this.trail.spelt);
      for (const item of asList(args.items)) touchArguments(tool, item, places);
      const agent = asText(args.target ?? args.id ?? asList(args.targets)[0]) ?? '';
      return this.trail.call(id, places, { agent: agent.slice(0, MAX_SCRIPT_ID_CHARS), isOpaque: true });
    }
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
    const isOpaque = OPAQUE_TOOL.test(tool) || call.type === 'tool_search_call' || call.namespace === 'web';
    this.trail.call(id, places, isOpaque ? { isOpaque } : undefined);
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
    places.continue(running);
    places.workdir = running?.workdir;
  }

  private readOutput(id: string | undefined, output: unknown): void {
    const { trail } = this;
    const call = trail.calls.answer(id);
    trail.inherit(call);
    const texts = textsOf(isObject(output) ? (output.content ?? output.output) : output);
    const running = STILL_RUNNING.exec(texts[0]?.slice(0, 400) ?? '');
    if (running) trail.calls.keepRunning(`${running[1]} ${running[2]}`, call ?? { retells: true });

    // An event may have had the whole of an output that is cut here, or that a script went on to change.
    const shown = trail.calls.shown.get(`call ${id}`);
    trail.calls.shown.delete(`call ${id}`);
    if (shown) trail.line.absorb(shown);
    const listed = call?.listed?.filter((tree) => !shown?.listed?.includes(tree));
    const isWhole = id !== this.script && (texts.length > 0 || Array.isArray(output));
    const own = texts.map((text) => (shown ? withoutCutLine(withoutHeader(text)) : withoutHeader(text)));
    trail.show(call && { ...call, listed }, own, isWhole);
    if (id === this.script) this.script = undefined;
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
    if (typeof event.prompt === 'string') touchSpelt(event.prompt, trail.spelt);
    trail.line.absorb(places.toReach());

    const { workdir } = places;
    if (call) places.continue(call);
    const { listed, bases } = places.toCall();
    const revised: Call = { ...call, ...trail.line.toReach(), workdir, listed, bases };
    const isOpen = id !== undefined && trail.calls.isOpen(id);
    if (id !== undefined) trail.calls.revise(id, revised);
    if (id !== undefined && !call && !type.endsWith('_begin')) trail.calls.answer(id);
    if (script && this.script !== undefined) {
      places.absorb(script);
      trail.calls.revise(this.script, { ...script, ...places.toReach() });
    }
    if (changes === undefined) this.readEventOutput(event, revised, isOpen ? id : script && this.script);
  }

  /** `awaited` is the call whose own output is still to come. */
  private readEventOutput(event: JsonObject, call: Call, awaited: string | undefined): void {
    const { trail } = this;
    const result = asObject(asObject(event.result)?.Ok ?? event.result);
    const output = event.aggregated_output ?? event.stdout ?? event.formatted_output;
    if (output === undefined && !result && !event.content_items) return;
    const errors = event.aggregated_output ? NONE : textsOf(event.stderr);
    // Some versions leave the event's copy empty.
    const texts = [
      ...textsOf(output || event.formatted_output || result?.content || event.content_items),
      ...errors,
    ];
    const isAllShown = trail.show(call, texts);
    const isEmpty = texts.length === 0;
    if (awaited === undefined || (isEmpty && awaited !== this.script)) return;
    const earlier = trail.calls.shown.get(`call ${awaited}`);
    const places = trail.newPlaces();
    for (const reach of earlier ? [earlier, trail.line.toReach()] : [trail.line.toReach()])
      places.absorb(reach);
    const listed = [...new Set([...(earlier?.listed ?? NONE), ...((isAllShown && call.listed) || NONE)])];
    trail.calls.shown.set(`call ${awaited}`, { ...trail.carried(places), listed });
  }
}

/** Half a path may name some other directory. The mark stays, to say that the output was cut. */
function withoutCutLine(text: string): string {
  const mark = text.indexOf(' truncated…');
  if (mark < 0) return text;
  const [start, end] = [text.lastIndexOf('\n', mark) + 1, text.indexOf('\n', mark)];
  return `${text.slice(0, start)}output truncated${end < 0 ? '' : text.slice(end)}`;
}
