import { hookOutputs } from '../local-output';
import { isRefusal } from '../refusals';
import {
  asList,
  asObject,
  asText,
  insideTag,
  isAbsentOrText,
  isObject,
  type JsonObject,
  NONE,
} from '../../json';
import type { LineFacts, LineFormat, LineReader, ReaderContext } from '../../reading/reader';
import { isoTime } from '../../iso-time';
import { touchSpelt } from '../../reading/output/touch-shown';
import { isAtOrUnder, rootedPath } from '../../reading/paths/absolute-path';
import { looseFields, unescaped } from '../../reading/state/loose-fields';
import {
  salvageCall,
  salvageCwd,
  salvageOddLine,
  salvageResult,
  valuesOf,
} from '../../reading/state/salvage';
import { textsOf } from '../../reading/state/texts-of';
import { touchResultFields } from '../../reading/state/tool-paths';
import { originsAmong, type SavedTrail, Trail } from '../../reading/state/trail';
import { ContentReader, holdsPrompt, isUsualContent, SHELL_ESCAPE } from './content';
import { gatherAgentPlaces, reportsIn } from './reports';
import { type SavedUnsent, Unsent } from './unsent';

interface SavedClaudeCode extends SavedTrail {
  /** The file's first cwd. A cursor of the first version has none. */
  firstCwd?: string;
  leftCwd?: string;
  unsent?: SavedUnsent;
}

const SESSION_LINE_TYPES: ReadonlySet<unknown> = new Set(
  `user assistant system attachment progress queue-operation last-prompt ai-title custom-title agent-name tag
  worktree-state mode permission-mode atis-latch relocated pr-link frame-link bridge-session`.split(/\s+/),
);
/** These have no cwd, and hold nothing of the conversation but the paths that they list. */
const SELF_CONTAINED_TYPES: ReadonlySet<unknown> = new Set(
  `api-request api-request-route api-request-shape tools-used cost-state mode permission-mode atis-latch
  file-history-snapshot`.split(/\s+/),
);
const RESULT_MARK = /tool_result|tool_use_id|toolUseResult|"attachment"|<bash-std|-notification>/;
/** A reply, a prompt or a title. */
const OTHER_MARK =
  /"(?:type|role)":\s?"(?:assistant|tool_use|summary|\w+-title)"|"input"\s?:|"message":\s?\{(?:"role":"user",)?"content":\s?"/;
const RETELLING = /compact|summary|recap/;
/** Attachments that repeat what was said or done earlier, wherever that was. */
const RETELLING_ATTACHMENT = /compact(?!_file)|summary|recap|session_memory/;

export const claudeCodeFormat: LineFormat = {
  recognises(line) {
    if (typeof line.type !== 'string' || ('session' in line && 'data' in line)) return false;
    if (line.type === 'summary') return typeof line.leafUuid === 'string';
    if (line.type === 'file-history-snapshot') return isObject(line.snapshot);
    return typeof line.sessionId === 'string' && (SESSION_LINE_TYPES.has(line.type) || 'parentUuid' in line);
  },
  mayBeOfNewType: (line) => typeof line.type === 'string' && 'sessionId' in line,
  timeOf: (line) => line.timestamp,
  agentOfFile: (line) => asText(line.agentId),
  kinship: (line) => ({
    retells: retells(line),
    messageId: asText(line.uuid),
    summarises: summarised(line),
    origins: line.forkedFrom ? originsAmong([forkedFrom(line)], line.sessionId) : undefined,
  }),
  readPrompt: (line, _cwd, home) =>
    holdsPrompt(line) && !isAnswer(line) ? claudeCodeFormat.open({ home }).read(line) : undefined,
  open: (context, saved) => new ClaudeCodeReader(context, saved as SavedClaudeCode | undefined),
};

/** By the line alone. The lines before it may tie a blob, a started call or a notice to one message. */
function retells(line: JsonObject): boolean {
  if (SELF_CONTAINED_TYPES.has(line.type)) return false;
  // A queued prompt may belong to a turn in another directory.
  if (line.type === 'queue-operation' && line.content == null) return false;
  if (typeof line.cwd !== 'string' || line.isCompactSummary || line.type === 'summary') return true;
  const { subtype, attachment } = line;
  if (typeof subtype === 'string') return subtype !== 'stop_hook_summary' && RETELLING.test(subtype);
  return isObject(attachment) && RETELLING_ATTACHMENT.test(asText(attachment.type) ?? '');
}

function summarised(line: JsonObject): string | undefined {
  return line.type === 'summary' ? asText(line.leafUuid) : undefined;
}

function forkedFrom(line: JsonObject): unknown {
  return asObject(line.forkedFrom)?.sessionId ?? line.forkedFrom;
}

/** Whether the members that say where a line was written, and which call it belongs to, have their usual types. */
function isUsual({ type, cwd, parentToolUseID, message, toolUseResult }: JsonObject): boolean {
  if (!isAbsentOrText(cwd) || !isAbsentOrText(parentToolUseID)) return false;
  if (isObject(message)) return isUsualContent(message.content, toolUseResult != null);
  return type !== 'user' && type !== 'assistant';
}

function isAnswer({ type, message }: JsonObject): boolean {
  const kinds = asList(asObject(message)?.content).map((block) => asObject(block)?.type);
  return type === 'assistant'
    ? !kinds.includes('tool_use')
    : type === 'user' && kinds.includes('tool_result');
}

class ClaudeCodeReader implements LineReader {
  private readonly trail: Trail;
  private readonly content: ContentReader;
  private readonly unsent: Unsent;
  private firstCwd: string | undefined;

  constructor(context: ReaderContext, saved: SavedClaudeCode | undefined) {
    this.trail = new Trail(context, saved);
    this.content = new ContentReader(this.trail, saved?.leftCwd);
    this.unsent = new Unsent(saved?.unsent);
    this.firstCwd = saved?.firstCwd;
  }

  read(line: JsonObject, alsoSearched: readonly string[] = NONE): LineFacts {
    const { trail, content } = this;
    const reports = reportsIn(line, trail);
    const reported = reports.length > 0 ? trail.hear(reports) : NONE;
    trail.alsoSearched = alsoSearched;
    trail.enterSession(line.sessionId);
    if (line.forkedFrom) trail.addOrigin(forkedFrom(line));
    if (typeof line.cwd === 'string') this.moveTo(line.cwd);
    if (!isUsual(line)) salvageOddLine(trail, line);

    const isTied = this.readMembers(line);
    if (line.sourceToolUseID) trail.inherit(trail.calls.find(asText(line.sourceToolUseID)));
    for (const reach of reported) trail.line.absorb(reach);

    const time = isoTime(line.timestamp ?? asObject(line.snapshot)?.timestamp);
    const facts = trail.endLine(
      asText(line.type) ?? asText(line.record_type) ?? 'unknown',
      time,
      (typeof line.cwd !== 'string' && trail.cwd === undefined) || (!isTied && retells(line)),
      () => isAnswer(line) && !isRefusal(line),
    );
    facts.messageId = asText(line.uuid);
    facts.summarises = summarised(line);
    if (content.sideFiles && line.type !== 'api-request-blob') facts.sideFiles = content.sideFiles;
    content.sideFiles = undefined;
    this.unsent.note(line, facts);
    gatherAgentPlaces(line, facts, trail);
    return facts;
  }

  salvage(text: string): void {
    const fields = [...looseFields(text)];
    if (RESULT_MARK.test(text) || !OTHER_MARK.test(text))
      salvageResult(this.trail, text, valuesOf(fields, 'tool_use_id'));
    const cwds = fields.filter(({ name }) => name === 'cwd' || name === 'relocatedCwd');
    if (cwds.length > 0) salvageCwd(this.trail, text, cwds);
    const typed = insideTag(text, 'bash-input');
    if (typed !== undefined) {
      salvageCall(
        this.trail,
        typed,
        [...cwds, { name: 'command', value: unescaped(typed), cut: false }],
        [SHELL_ESCAPE],
      );
    }
    const isCall = /"tool_use"|"input"\s?:/.test(text);
    const ids = isCall ? valuesOf(fields, 'id').filter((id) => !id.startsWith('msg_')) : [];
    salvageCall(this.trail, text, fields, ids);
  }

  save(): SavedClaudeCode {
    const { trail, firstCwd, content, unsent } = this;
    return { ...trail.save(), firstCwd, leftCwd: content.leftCwd, unsent: unsent.save() };
  }

  private moveTo(cwd: string): void {
    const { trail } = this;
    const left = trail.cwd;
    trail.stateCwd(cwd);
    if (left === undefined) this.firstCwd ??= trail.cwd;
    else if (left !== trail.cwd) this.content.leftCwd = left;
  }

  /** Returns whether a line with no cwd is known to belong to one message or call. */
  private readMembers(line: JsonObject): boolean {
    const { trail, content } = this;
    const message = asObject(line.message);
    if (line.type === 'api-request-blob') {
      const repeated = this.unsent.repeatedBy(message);
      for (const reach of repeated ?? NONE) trail.line.absorb(reach);
      if (repeated) return true;
    } else if (line.type === 'call-started') {
      // It is written at once, and may stand before the lines that led to it.
      const call = trail.calls.find(asText(line.toolUseId));
      if (call) {
        trail.inherit(call);
        content.readDelegation(line.name, asObject(line.input));
      } else content.readCall(undefined, line);
      return call !== undefined;
    } else if (line.type === 'file-history-snapshot') this.readSnapshot(asObject(line.snapshot));
    else if (SELF_CONTAINED_TYPES.has(line.type)) return false;

    if (message) content.read(message.content, line);
    else this.readRecord(line);
    return line.type === 'queue-operation' && /^<task-notification>/.test(textsOf(line.content)[0] ?? '');
  }

  /** Its relative names start from where the client was started, not from the cwd. */
  private readSnapshot(snapshot: JsonObject | undefined): void {
    const { firstCwd, trail } = this;
    const { cwd } = trail;
    for (const path of Object.keys(asObject(snapshot?.trackedFileBackups) ?? {})) {
      if (firstCwd === undefined && rootedPath(path, undefined) === undefined) {
        trail.line.touchAnywhere(path);
        trail.line.retells = true;
      }
      trail.line.touch(path, firstCwd);
      if (firstCwd !== undefined && cwd !== undefined && !isAtOrUnder(cwd, firstCwd)) trail.line.touch(path);
    }
  }

  /** Any line but a message: attachments, progress, hook output, snapshots and types yet to come. */
  private readRecord(line: JsonObject): void {
    const { trail } = this;
    touchResultFields(line, trail.line);
    const detail = asObject(line.attachment) ?? asObject(line.data) ?? line;
    const call = asText(line.parentToolUseID) ?? asText(detail.toolUseID ?? line.toolUseID);
    if (call !== undefined || line.type === 'progress') this.inheritFromCall(call, detail);
    const task = asText(detail.taskId ?? detail.shellId);
    if (task !== undefined && line.type === 'attachment') trail.inherit(trail.calls.findRunning(task));
    const output = asText(detail.fullOutput ?? detail.output ?? detail.deltaSummary);
    if (output !== undefined) trail.show(trail.calls.find(call) ?? trail.calls.findRunning(task), [output]);
    const printed = hookOutputs(detail);
    if (printed.length > 0) trail.show(undefined, printed);
    const status = asText(asObject(detail.context)?.gitStatus);
    if (status !== undefined && trail.cwd !== undefined)
      trail.show({ bases: { status: [trail.cwd] } }, [status]);
    this.content.read(detail.prompt ?? line.content, line);
    if (typeof line.lastPrompt === 'string') touchSpelt(line.lastPrompt, trail.line);

    // A sub-agent's progress wraps its own lines.
    const wrapped = asObject(detail.message);
    if (wrapped) this.content.read(asObject(wrapped.message)?.content, wrapped);
    if (asList(detail.normalizedMessages).length > 0) trail.line.retells = true;
  }

  private inheritFromCall(id: string | undefined, detail: JsonObject): void {
    const call = this.trail.calls.find(id);
    // Hooks that belong to no call, such as SessionStart and Stop, make up an id.
    const event = asText(detail.hookEvent);
    const madeUp =
      event === undefined ? detail.subtype === 'stop_hook_summary' : !/Tool|Permission/.test(event);
    if (call || !madeUp) this.trail.inherit(call);
  }
}
