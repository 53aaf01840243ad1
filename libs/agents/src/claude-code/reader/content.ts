import { LOCAL_OUTPUT } from '../local-output';
import { asId, asList, asObject, asText, insideTag, isObject, type JsonObject, NONE } from '../../json';
import { touchShown, touchSpelt } from '../../reading/output/touch-shown';
import { withoutParents } from '../../reading/paths/absolute-path';
import type { Call, Places } from '../../reading/paths/places';
import { touchShellPaths } from '../../reading/shell/touch-shell-paths';
import { textsOf } from '../../reading/state/texts-of';
import { touchArguments, touchResultFields } from '../../reading/state/tool-paths';
import type { Trail } from '../../reading/state/trail';
import { isAgentId, isLaunch, noticesIn } from './reports';

/** Stands for the id of the command that the user last ran with `!`. */
export const SHELL_ESCAPE = '!';

const POLLS = /^(?:BashOutput|TaskOutput|AgentOutput|KillShell|KillBash|TaskStop)/;
/** These give a file's content, a page, or the client's own words. */
const OPAQUE_TOOLS: ReadonlySet<string> = new Set(
  `Read Edit MultiEdit Write NotebookRead NotebookEdit WebFetch WebSearch web_fetch web_search TodoWrite Skill
  ToolSearch EnterPlanMode ExitPlanMode`.split(/\s+/),
);
const STARTED_IN_BACKGROUND = /^Command .{0,80}?background.{0,40}? ID: ([\w-]+)/;
/** Files in which the client keeps a call's output, named after the call or its handle. */
const OUTPUT_FILE = /[\\/](?:tasks[\\/]([\w-]+)\.output|tool-results[\\/](([\w-]+)\.\w+))$/;
const SAVED_OUTPUT =
  /^(?:<persisted-output>|Error: result \(|\[?Binary content)[^]{0,400}?saved to:? [^\n]{0,4096}?[\\/]tool-results[\\/]([\w-]+\.\w+)/;
const LINE_NUMBER = /^ {0,8}\d+[\t→]/gm;
const NAMED_FILE =
  /^(?:<ide_opened_file>The user opened the file (.+) in the IDE|<ide_selection>The user selected the lines \d+ to \d+ from (.+):$|\[Image:? source: (.+)\]|Base directory for this skill: (.+))/m;
const LOCAL_TAGS = /<\/?(?:local-command-std\w+|[a-z-]{1,32}-hook)>/g;
const CLIENTS_OWN_TEXT =
  /^(?:\s{0,8}<(?:system-reminder|ide_|local-command-|bash-|(?:task|agent)-notification)|\[Image)/;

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

/** The text of any other record may be some output. */
export function holdsPrompt({ type, attachment }: JsonObject): boolean {
  return type === 'user' || type === 'progress' || asObject(attachment)?.type === 'queued_command';
}

/** Reads the calls, results and prompts in messages. */
export class ContentReader {
  /** Of the line being read. */
  sideFiles: string[] | undefined;

  constructor(
    private readonly trail: Trail,
    /** Where the session was before a change of cwd that no command has explained yet. */
    public leftCwd: string | undefined,
  ) {}

  /** Content is text or a list of blocks. */
  read(content: unknown, line: JsonObject): void {
    const { trail } = this;
    const isReply = line.type === 'assistant';
    let isListed = false;
    if (typeof content === 'string' && !isReply) this.readUserText(content, line);
    for (const block of isObject(content) ? [content] : asList(content)) {
      if (!isObject(block) || typeof block.type !== 'string') continue;
      const kind = kindOf(block.type);
      if (kind === 'text') {
        if (!isReply && typeof block.text === 'string') this.readUserText(block.text, line);
      } else if (kind === 'tool_use') this.readCall(asId(block.id), block);
      else if (kind === 'tool_result') {
        isListed = this.repeatsItsFiles(block, line);
        this.readResult(block, line);
      } else if (!isReply) touchResultFields(block, trail.line);
    }
    const details = line.toolUseResult;
    if (typeof details !== 'object') return;
    touchResultFields(isListed && isObject(details) ? { ...details, filenames: NONE } : details, trail.line);
  }

  readCall(id: string | undefined, { name, input }: JsonObject): void {
    const { trail } = this;
    const tool = asText(name) ?? '';
    const fields = asObject(input);
    const places = trail.newPlaces(this.startOf(fields?.command));
    touchArguments(tool, input, places);
    const traits: Pick<Call, 'isOpaque' | 'agent'> = OPAQUE_TOOLS.has(tool) ? { isOpaque: true } : {};
    if (tool === 'Task' || tool === 'Agent') traits.agent = '';
    this.readDelegation(tool, fields);
    if (POLLS.test(tool)) {
      const handle = asId(fields?.bash_id ?? fields?.task_id ?? fields?.shell_id ?? fields?.agentId);
      const running = trail.calls.findRunning(handle);
      places.continue(running);
      if (handle && tool.includes('Output') && (running?.agent !== undefined || isAgentId(handle)))
        traits.agent = handle;
    }
    for (const path of places.touched) {
      const file = OUTPUT_FILE.exec(path);
      if (!file) continue;
      delete traits.isOpaque;
      const handle = file[1];
      if (handle !== undefined && isAgentId(handle)) traits.agent = handle;
      this.followOutputFile(file, tool === 'Read' && !fields?.offset, places);
    }
    trail.call(id, places, traits);
  }

  /** What a call says to another agent. */
  readDelegation(tool: unknown, input: JsonObject | undefined): void {
    if (tool === 'Task' || tool === 'Agent' || tool === 'SendMessage')
      this.spell(input?.prompt ?? input?.message);
  }

  private spell(prompt: unknown): void {
    if (typeof prompt === 'string') touchSpelt(prompt, this.trail.spelt);
  }

  /** The client takes the cwd when it writes a line, so a quick call's own `cd` may be in it already. */
  private startOf(command: unknown): string | undefined {
    const { trail, leftCwd } = this;
    if (leftCwd === undefined || typeof command !== 'string') return trail.cwd;
    const end = touchShellPaths(command, trail.newPlaces(leftCwd));
    if (end === undefined || withoutParents(end) !== trail.cwd) return trail.cwd;
    this.leftCwd = undefined;
    return leftCwd;
  }

  private followOutputFile(
    [, handle, name, id]: RegExpExecArray,
    isFromStart: boolean,
    places: Places,
  ): void {
    const { calls, context } = this.trail;
    const shown = name === undefined ? undefined : calls.shown.get(`file ${name}`);
    if (shown) return places.absorb(shown);
    const call = calls.findRunning(handle ?? id) ?? calls.find(handle ?? id);
    places.continue(call);
    if (!isFromStart) for (const tree of call?.listed ?? NONE) places.search(tree);
    const text = name === undefined ? undefined : context.sideFile?.(name);
    if (text !== undefined) touchShown([text], call, places, context);
  }

  /** A search's text lists its files too, and is read for their directories, which are far fewer. */
  private repeatsItsFiles({ tool_use_id, content }: JsonObject, { toolUseResult }: JsonObject): boolean {
    const files = asList(asObject(toolUseResult)?.filenames);
    if (files.length === 0 || typeof content !== 'string') return false;
    return (
      this.trail.calls.find(asId(tool_use_id))?.bases?.names !== undefined &&
      content.includes(files.join('\n'))
    );
  }

  private readResult(block: JsonObject, line: JsonObject): void {
    const { trail } = this;
    let call = trail.calls.answer(asId(block.tool_use_id));
    trail.inherit(call);
    const result = asObject(line.toolUseResult);
    const texts = textsOf(block.content);
    if (result?.stdout !== undefined) this.leftCwd = undefined;
    const agent = asId(result?.agentId);
    // The details repeat what an agent was told.
    this.spell(result?.prompt ?? asObject(result?.task)?.prompt ?? asObject(result?.routing)?.content);
    // A skill turns out to be an agent only now.
    if (agent !== undefined && call) call = { ...call, isOpaque: undefined, agent: '' };
    const isLaunched = agent !== undefined && isLaunch(result);
    const handle = isLaunched
      ? agent
      : (asId(result?.backgroundTaskId) ?? STARTED_IN_BACKGROUND.exec(texts[0] ?? '')?.[1]);
    if (handle !== undefined && call) trail.calls.keepRunning(handle, call);
    if (isLaunched || result?.isAsync || (!call && (result?.file ?? result?.structuredPatch))) return;

    const saved = SAVED_OUTPUT.exec(texts[0] ?? '')?.[1];
    const name = OUTPUT_FILE.exec(asText(result?.persistedOutputPath) ?? '')?.[2] ?? saved;
    const stdout = asText(result?.stdout) ?? '';
    // The line's other copy of the output may be the longer.
    const all = stdout.length > (texts[0]?.length ?? 0) ? [...texts, stdout] : texts;
    if (name !== undefined) this.readSideFile(name, call, all.map(withoutNotice));
    else {
      const isNumbered =
        !call?.isOpaque && (result?.file !== undefined || /^ {0,8}1[\t→]/.test(all[0] ?? ''));
      const isWhole = !all[0]?.startsWith('<persisted-output>') && !isObject(block.content);
      trail.show(call, isNumbered ? all.map((text) => text.replace(LINE_NUMBER, '')) : all, isWhole);
    }
  }

  private readSideFile(name: string, call: Call | undefined, previews: readonly string[]): void {
    const { trail } = this;
    (this.sideFiles ??= []).push(name);
    const text = call?.isOpaque ? '' : trail.context.sideFile?.(name);
    trail.show(call, text === undefined ? previews : [text, ...previews.map(wholeLines)], text !== undefined);
    trail.calls.shown.set(`file ${name}`, trail.carried(trail.line));
  }

  /** The client writes the user's shell escapes, open files and notifications as tagged text. */
  private readUserText(text: string, line: JsonObject): void {
    const { trail } = this;
    if (LOCAL_OUTPUT.test(text)) return void trail.show(undefined, [text.replace(LOCAL_TAGS, '\n')]);
    const isPrompt = !line.isCompactSummary && line.type !== 'system';
    if (isPrompt && !CLIENTS_OWN_TEXT.test(text))
      touchSpelt(text, holdsPrompt(line) && !text.includes('<teammate-message') ? trail.spelt : trail.line);
    if (!/^(?:\s{0,8}<|\[Image|Base directory)/.test(text)) return;
    if (isPrompt && /^\s{0,8}<(?:system-reminder|ide_)/.test(text)) this.spell(afterTags(text));
    const command = insideTag(text, 'bash-input');
    if (command !== undefined) {
      const places = trail.newPlaces();
      touchShellPaths(command, places);
      trail.call(SHELL_ESCAPE, places);
    }
    if (command === undefined ? /^\s*<bash-std(?:out|err)>/.test(text) : text.includes('<bash-stdout>')) {
      const call = trail.calls.answer(SHELL_ESCAPE);
      const outputs = ['bash-stdout', 'bash-stderr'].map((tag) => insideTag(text, tag) ?? '');
      const saved = SAVED_OUTPUT.exec(outputs[0]!)?.[1];
      trail.inherit(call);
      if (saved === undefined) trail.show(call, outputs);
      else this.readSideFile(saved, call, outputs.map(withoutNotice));
    }

    for (const { text: notice, handle, callId } of noticesIn(text)) {
      const call = trail.calls.findRunning(handle) ?? trail.calls.find(callId);
      trail.inherit(call);
      trail.show(
        call,
        ['result', 'event'].flatMap((tag) => insideTag(notice, tag) ?? NONE),
      );
    }

    const file = NAMED_FILE.exec(text.slice(0, 4096))?.slice(1).find(Boolean);
    const isOnlyOpen = text.startsWith('<ide_opened_file>') && !text.includes('<ide_selection>');
    if (file !== undefined) (isOnlyOpen ? trail.spelt : trail.line).touch(file);
  }
}

/** The side file's own path is no place that the output shows. */
function withoutNotice(text: string): string {
  return text.slice(SAVED_OUTPUT.exec(text)?.[0].length ?? 0).replace(/^\s*Preview.*/, '');
}

/** A preview ends within a line, and half a path may name some other directory. */
function wholeLines(preview: string): string {
  const end = preview.lastIndexOf('\n...\n</persisted-output>');
  return preview.slice(0, preview.lastIndexOf('\n', end < 0 ? undefined : end - 1) + 1);
}

/** What the user wrote after the client's own blocks. */
function afterTags(text: string): string {
  const closings = ['</system-reminder>', '</ide_selection>', '</ide_opened_file>'];
  const end = Math.max(...closings.map((tag) => text.lastIndexOf(tag)));
  return end < 0 ? '' : text.slice(text.indexOf('>', end) + 1);
}
