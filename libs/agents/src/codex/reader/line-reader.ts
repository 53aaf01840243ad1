import { isRefusal } from '../refusals';
import { asObject, asText, isAbsentOrText, isObject, type JsonObject, NONE } from '../../json';
import type { LineFacts, LineFormat, LineReader, ReaderContext } from '../../reading/reader';
import { isoTime } from '../../iso-time';
import { touchSpelt } from '../../reading/output/touch-shown';
import { looseFields } from '../../reading/state/loose-fields';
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
import { threadsIn } from '../threads';
import { CodexCalls, isUsualItem } from './calls';
import { readImportedCalls } from './imported-calls';
import { readInputText } from './input-text';
import { isFromParent, noteAgentPath, reportsIn } from './reports';
import { environmentCwds, worldCwds } from './stated-cwds';
import { Turn, type SavedTurn } from './turn';

interface SavedCodex extends SavedTrail {
  turn: SavedTurn;
  script?: string;
}

const WRAPPER_TYPES: ReadonlySet<unknown> = new Set(
  'session_meta turn_context response_item event_msg compacted world_state'.split(' '),
);
const RETELLING_TYPES: ReadonlySet<unknown> = new Set(
  `compacted compaction compaction_summary context_compaction context_compacted ContextCompaction
  thread_name_updated thread_goal_updated ghost_snapshot turn_diff`.split(/\s+/),
);
const QUOTED_PATH = /"(?:\/|\\\\|[a-z]:[\\/]|file:)/i;
const RESULT_MARK =
  /_output"|"output"\s?:|_end"|"(?:CommandExecution|McpToolCall)"|<user_shell_command>|<subagent_notification>|"agents_states"/;
/** What is left of a call, a message or a context that has lost its type. */
const OTHER_MARK = /"(?:arguments|input|role|model)"\s?:|"cwd"\s?:/;
const WRAPPING_TYPES = /^(?:response_item|event_msg|item_completed)$/;
const ANSWER_TYPES = /_output$|^reasoning$/;

/** Reads both layouts: items wrapped as `{timestamp, type, payload}`, and the bare items of older clients. */
export const codexFormat: LineFormat = {
  recognises(line) {
    if ('session' in line && 'data' in line) return false;
    if (WRAPPER_TYPES.has(line.type)) return isObject(line.payload);
    return line.record_type === 'state' || (isLegacyHeader(line) && 'instructions' in line);
  },
  mayBeOfNewType: (line) => typeof line.type === 'string' && 'payload' in line,
  // A sub-agent is a thread of its own.
  timeOf: (line) => line.timestamp,
  agentOfFile: () => undefined,
  kinship(line) {
    const meta = typeOf(line) === 'session_meta' ? (asObject(line.payload) ?? line) : undefined;
    return { retells: retells(line), origins: meta && originsAmong(threadsIn(meta), meta.id) };
  },
  readPrompt(line, cwd, home) {
    const payload = asObject(line.payload) ?? line;
    const item = asObject(payload.item) ?? payload;
    if (!isInput(item) && !isFromParent(item)) return undefined;
    const reader = codexFormat.open({ home });
    reader.read({ type: 'turn_context', payload: { cwd } });
    return reader.read(line);
  },
  open: (context, saved) => new CodexReader(context, saved as SavedCodex | undefined),
};

function isLegacyHeader(line: JsonObject): boolean {
  return line.type === undefined && typeof line.id === 'string' && 'timestamp' in line;
}

function typeOf(line: JsonObject): string {
  return isLegacyHeader(line) ? 'session_meta' : (asText(line.type) ?? asText(line.record_type) ?? 'unknown');
}

/** Whether the members that say where a turn runs, and which call a line belongs to, have their usual types. */
function isUsual(line: JsonObject): boolean {
  const { type, payload } = line;
  if (!WRAPPER_TYPES.has(type) && payload === undefined) return isAbsentOrText(type) && isUsualItem(line);
  if (typeof type !== 'string' || !isObject(payload)) return false;
  if (type === 'turn_context') return typeof payload.cwd === 'string';
  if (type === 'session_meta') return isAbsentOrText(payload.cwd);
  return (
    (type !== 'response_item' && type !== 'event_msg') ||
    (typeof payload.type === 'string' && isUsualItem(payload))
  );
}

function retells(line: JsonObject): boolean {
  const item = asObject(line.payload) ?? line;
  return RETELLING_TYPES.has(line.type) || RETELLING_TYPES.has(asObject(item.item)?.type ?? item.type);
}

class CodexReader implements LineReader {
  private readonly trail: Trail;
  private readonly turn: Turn;
  private readonly calls: CodexCalls;

  constructor(context: ReaderContext, saved: SavedCodex | undefined) {
    this.trail = new Trail(context, saved);
    this.turn = new Turn(saved?.turn);
    this.calls = new CodexCalls(this.trail, saved?.script);
  }

  read(line: JsonObject, alsoSearched: readonly string[] = NONE): LineFacts {
    const { trail } = this;
    const payload = asObject(line.payload);
    const item = payload ?? line;
    const inner = asObject(item.item) ?? item;
    const type = typeOf(line);
    const reports = reportsIn(type, inner, trail);
    const reported = reports.length > 0 ? trail.hear(reports) : NONE;
    trail.alsoSearched = alsoSearched;
    if (!isUsual(line)) salvageOddLine(this.trail, line);
    let unplaced = false;
    if (type === 'session_meta') this.readMeta(item);
    else if (type === 'turn_context')
      this.moveTo(typeof item.cwd === 'string' ? [item.cwd] : [], 'confirmed');
    else if (type === 'world_state') this.readWorld(item);
    else {
      const isToModel = isInput(inner);
      if (isToModel) this.readInput(inner);
      else {
        this.turn.observe(inner);
        this.calls.read(inner);
        this.readReply(inner);
      }
      // Older clients have no turn_context to wait for.
      unplaced = isToModel && payload !== undefined && this.turn.phase === 'between';
    }
    for (const reach of reported) trail.line.absorb(reach);
    for (const { text } of reports) trail.show(undefined, [text]);
    return trail.endLine(
      type,
      isoTime(line.timestamp),
      unplaced || retells(line),
      () => isAnswer(inner) && !isRefusal(inner),
    );
  }

  salvage(text: string): void {
    const { trail } = this;
    const fields = [...looseFields(text)];
    const types = valuesOf(fields, 'type');
    if (types.includes('session_meta') && trail.session === undefined)
      trail.enterSession(valuesOf(fields, 'id')[0]);
    for (const origin of valuesOf(fields, 'forked_from_id')) trail.addOrigin(origin);

    const isOther = types.some((type) => !WRAPPING_TYPES.test(type)) || OTHER_MARK.test(text);
    if (RESULT_MARK.test(text) || !isOther)
      salvageResult(trail, text, [...valuesOf(fields, 'call_id'), ...valuesOf(fields, 'id')]);

    const isCall = types.some((type) => /_call$|^exec_command_|^CommandExecution$/.test(type));
    const hasArguments = fields.some(({ name }) => name === 'arguments' || name === 'input');
    salvageCall(trail, text, fields, isCall || hasArguments ? valuesOf(fields, 'call_id') : []);

    // A line that has lost its type may have been a turn's context.
    const statesCwd =
      types.some((type) => type === 'turn_context' || type === 'session_meta') ||
      (types.length === 0 && QUOTED_PATH.test(text));
    const cwds = fields.flatMap((field) => {
      if (field.name === 'cwd') return statesCwd || !isCall ? [field] : [];
      if (field.name !== 'text') return [];
      return environmentCwds(field.value).map((value) => ({ value, cut: !field.value.includes('</cwd>') }));
    });
    if (statesCwd || cwds.length > 0) salvageCwd(trail, text, cwds);
  }

  save(): SavedCodex {
    return { ...this.trail.save(), turn: this.turn.save(), script: this.calls.script };
  }

  /** A fork starts with its own header, then replays its parent's. */
  private readMeta(meta: JsonObject): void {
    const { trail } = this;
    if (trail.session === undefined) trail.enterSession(meta.id);
    for (const id of threadsIn(meta)) trail.addOrigin(id);
    if (typeof meta.cwd === 'string') this.moveTo([meta.cwd], 'announced');
  }

  private readWorld(world: JsonObject): void {
    this.moveTo(worldCwds(world), 'announced');
    const instructions = asText(asObject(asObject(world.state)?.agents_md)?.directory);
    if (instructions !== undefined) this.trail.line.touch(instructions);
  }

  private readInput(message: JsonObject): void {
    const { trail } = this;
    const texts = textsOf(message.content ?? message.message);
    if (message.type === 'message') this.announce(texts.flatMap(environmentCwds));
    touchResultFields(message, trail.line);
    for (const text of texts) readInputText(text, (message.role ?? 'user') === 'user', trail);
  }

  private readReply(item: JsonObject): void {
    const { trail } = this;
    noteAgentPath(item, trail);
    if (item.review_output) {
      touchResultFields(item.review_output, trail.line);
      trail.show(undefined, [JSON.stringify(item.review_output)]);
    }
    if (isFromParent(item)) for (const text of textsOf(item.content)) touchSpelt(text, trail.spelt);
    else if (item.type === 'message' || item.type === 'agent_message' || item.type === 'AgentMessage') {
      for (const text of textsOf(item.content ?? item.message)) readImportedCalls(text, trail);
    }
  }

  private announce(cwds: readonly string[]): void {
    const { trail } = this;
    const confirmed = this.turn.phase === 'confirmed' ? trail.cwd : undefined;
    this.moveTo(cwds, 'announced');
    if (confirmed === undefined || confirmed === trail.cwd) return;
    // Right after a turn_context that says otherwise, this may be a block that the user pasted.
    const places = trail.newPlaces();
    places.touch(confirmed);
    trail.suspect(places);
  }

  /** With several environments, the first is the cwd and the turn may be about any. */
  private moveTo([cwd, ...others]: readonly string[], phase: 'announced' | 'confirmed'): void {
    if (cwd === undefined) return;
    this.trail.stateCwd(cwd);
    this.turn.phase = phase;
    for (const other of others) this.trail.line.touch(other);
  }
}

function isAnswer({ type, role }: JsonObject): boolean {
  return role === 'assistant' || ANSWER_TYPES.test(asText(type) ?? '');
}

function isInput({ type, role }: JsonObject): boolean {
  return type === 'user_message' || type === 'UserMessage' || (type === 'message' && role !== 'assistant');
}
