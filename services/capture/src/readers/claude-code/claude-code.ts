import {
  asList,
  asObject,
  asText,
  insideTag,
  isAbsentOrText,
  isObject,
  type JsonObject,
  NONE,
} from '@weir/agents/json';
import type { Dialect, LineFacts, LineReader } from '../dialect';
import { isoTime } from '../iso-time';
import { looseFields, unescaped } from '../trail/loose-fields';
import { salvageCall, salvageCwd, salvageOddLine, valuesOf } from '../trail/salvage';
import { touchResultFields } from '../trail/tool-paths';
import { originsAmong, type SavedTrail, Trail } from '../trail/trail';
import { isUsualContent, readContent, SHELL_ESCAPE } from './content';

const SESSION_LINE_TYPES: ReadonlySet<unknown> = new Set(
  `user assistant system attachment progress queue-operation last-prompt ai-title custom-title agent-name tag
  worktree-state mode permission-mode atis-latch relocated pr-link frame-link bridge-session`.split(/\s+/),
);
const RETELLING = /compact|summary|recap/;
/** Attachments that repeat what was said or done earlier, wherever that was. */
const RETELLING_ATTACHMENT = /compact(?!_file)|summary|recap|session_memory/;

export const claudeCode: Dialect = {
  source: 'claude-code',
  recognises(line) {
    if (typeof line.type !== 'string' || ('session' in line && 'data' in line)) return false;
    if (line.type === 'summary') return typeof line.leafUuid === 'string';
    if (line.type === 'file-history-snapshot') return isObject(line.snapshot);
    return typeof line.sessionId === 'string' && (SESSION_LINE_TYPES.has(line.type) || 'parentUuid' in line);
  },
  kinship: (line) => ({
    retells: retells(line),
    messageId: asText(line.uuid),
    summarises: summarised(line),
    origins: line.forkedFrom ? originsAmong([forkedFrom(line)], line.sessionId) : undefined,
  }),
  open: (context, saved) => new ClaudeCodeReader(new Trail(context, saved as SavedTrail | undefined)),
};

function retells(line: JsonObject): boolean {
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

class ClaudeCodeReader implements LineReader {
  constructor(private readonly trail: Trail) {}

  read(line: JsonObject, alsoSearched: readonly string[] = NONE): LineFacts {
    const { trail } = this;
    trail.alsoSearched = alsoSearched;
    trail.enterSession(line.sessionId);
    if (line.forkedFrom) trail.addOrigin(forkedFrom(line));
    if (typeof line.cwd === 'string') trail.stateCwd(line.cwd);
    if (!isUsual(line)) salvageOddLine(trail, line);

    if (isObject(line.message)) readContent(line.message.content, line, trail);
    else this.readRecord(line);
    if (line.sourceToolUseID) trail.inherit(trail.calls.find(asText(line.sourceToolUseID)));

    const time = isoTime(line.timestamp ?? asObject(line.snapshot)?.timestamp);
    const facts = trail.endLine(
      asText(line.type) ?? asText(line.record_type) ?? 'unknown',
      time,
      retells(line),
    );
    facts.messageId = asText(line.uuid);
    facts.summarises = summarised(line);
    return facts;
  }

  salvage(text: string): void {
    const fields = [...looseFields(text)];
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

  save(): SavedTrail {
    return this.trail.save();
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
    readContent(detail.prompt ?? line.content, line, trail);

    // A sub-agent's progress wraps its own lines.
    const wrapped = asObject(detail.message);
    if (wrapped) readContent(asObject(wrapped.message)?.content, wrapped, trail);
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
