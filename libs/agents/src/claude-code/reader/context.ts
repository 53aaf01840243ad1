import { type ClientContext, type LineContext, plainContext } from '../../context';
import { lastName } from '../../file-names';
import { asId, asList, asObject, asText, isObject, type JsonObject } from '../../json';
import { planGroup, planOf, projectGroup, SESSION_FILE_HINT, sessionFile } from './kept-files';
import { LOCAL_OUTPUT } from '../local-output';
import { isRefusal } from '../refusals';

/** Stands for the sub-agents of old versions, whose lines have no id of their own. */
const INLINE_AGENT = 'inline';
/** Far longer than the client takes to write a batch of lines, and to start a turn. */
const [BATCH_MS, START_MS] = [10_000, 600_000];
const DELEGATES = /^(?:Agent|Task|SendMessage|Skill)$/;
/** User lines that the client wrote, and which hold a file's or a command's content. */
const SHOWN_TEXT =
  /^\s{0,8}(?:<(?:bash-std|ide_selection|system-reminder|(?:task|bash|agent)-notification)|\[Image|Base directory)/;
const NOT_TYPED =
  /^\s{0,8}(?:<(?:bash-|local-command-|system-reminder|(?:task|bash|agent)-notification)|\[Request interrupted)/;
const FROM_TEAMMATE = /^\s{0,8}<teammate-message/;
/** These name places, or repeat another line, and bring nothing new before the model. */
const NAMING_TYPES: ReadonlySet<unknown> = new Set(
  `summary ai-title custom-title agent-name last-prompt queue-operation file-history-snapshot worktree-state relocated
  call-started api-request api-request-blob api-request-shape`.split(/\s+/),
);
const NAMING_ATTACHMENTS: ReadonlySet<unknown> = new Set(
  'environment session_context prompt_snapshot opened_file_in_ide compact_file_reference'.split(' '),
);

export const claudeCodeContext: ClientContext = {
  contextOf(line) {
    const { type } = line;
    const context = plainContext();
    context.agent = agentOf(line);
    context.continuesTurn = true;
    if (type === 'assistant') readReply(line, context);
    else if (type === 'user') readUser(line, context);
    else readRecord(line, context);
    const plan = planOf(line);
    if (plan !== undefined) context.groups = [planGroup(plan)];
    // A plan that is carried into a fresh session comes without its file's name.
    if (plan !== undefined && line.planContent)
      (context.links ??= []).push({ kind: 'copy', group: planGroup(plan) });
    return context;
  },
  groupsAt: (cwd) => [projectGroup(cwd)],
  sessionFileHint: SESSION_FILE_HINT,
  sessionFile,
  awaits(line) {
    const call = earlyCall(line);
    if (call !== undefined)
      return { text: `"id":${JSON.stringify(call)}`, withinMs: BATCH_MS, mayPrecede: true };
    // A session that is resumed in another directory queues its prompt before it says so.
    const isQueued = line.type === 'queue-operation' && typeof line.content === 'string';
    return isQueued ? { text: '"cwd":', withinMs: START_MS, mayPrecede: false } : undefined;
  },
  mayReport(line) {
    const result = asObject(line.toolUseResult);
    const text = line.content ?? asObject(line.message)?.content ?? asObject(line.attachment)?.prompt;
    return (
      (result?.agentId ?? result?.task) !== undefined || asText(text)?.includes('-notification>') === true
    );
  },
  reportOf: (agent) => ({ kind: 'copy', agent }),
  agentFile: (id, session) => ({
    folders: [`${session}/subagents`, '.', `${session}/subagents/workflows/*`],
    ending: `agent-${id}.jsonl`,
  }),
  parentFile: (session) => ({ folders: ['../..', '.', '../../../..'], ending: `${session}.jsonl` }),
  spawnMark: (first) => asText(asObject(first.message)?.content),
  hasOwnName: (path, session) => path.includes(session) || lastName(path).startsWith('agent-'),
  endsWork(line) {
    if (line.type !== 'assistant' && line.type !== 'user') return undefined;
    const message = asObject(line.message);
    const isCalling = message?.stop_reason === 'tool_use' || blocksOf(line).some(isCall);
    return line.type === 'assistant' && !isCalling;
  },
};

function agentOf(line: JsonObject): string | undefined {
  const { isSidechain } = line;
  if (isSidechain === false) return undefined;
  // A side file, and a line with no cwd, have no `isSidechain` either.
  const isOfAgent = isSidechain === true || line.cwd === undefined;
  return isOfAgent ? (asText(line.agentId) ?? (isSidechain ? INLINE_AGENT : undefined)) : undefined;
}

/** The client writes this line at once, and the others in batches. */
function earlyCall(line: JsonObject): string | undefined {
  return line.type === 'call-started' ? (asId(line.toolUseId) ?? '?') : undefined;
}

function blocksOf(line: JsonObject): JsonObject[] {
  const content = asObject(line.message)?.content;
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asList(content).filter(isObject);
}

function isCall({ type }: JsonObject): boolean {
  return typeof type === 'string' && type.endsWith('tool_use');
}

function readReply(line: JsonObject, context: LineContext): void {
  for (const block of blocksOf(line)) {
    if (!isCall(block)) continue;
    (context.calls ??= []).push(asId(block.id) ?? '');
    if (DELEGATES.test(asText(block.name) ?? '')) context.delegates = true;
    const command = asText(asObject(block.input)?.command);
    if (command !== undefined) (context.commands ??= []).push(command);
  }
  // A sub-agent that is forked begins with a copy of the call that made it.
  if (context.delegates && context.agent !== undefined) context.links = [{ kind: 'prompt' }];
  // Any other reply has paths only from a server's own tools, or after a damaged line.
  context.shows = !context.calls;
}

function readUser(line: JsonObject, context: LineContext): void {
  if (line.isCompactSummary) {
    // A fork names no parent, and may begin with this line of its parent's.
    const message = asText(line.uuid);
    if (message !== undefined) context.links = [{ kind: 'fork', message }];
    return;
  }
  const blocks = blocksOf(line);
  const result = blocks.find(({ type }) => type !== 'text' && type !== 'image' && type !== 'document');
  if (result) {
    context.answers = asId(result.tool_use_id);
    context.shows = !isRefusal(line);
    return;
  }
  const texts = blocks.flatMap(({ type, text }) => (type === 'text' && typeof text === 'string' ? text : []));
  const isFromAgent = context.agent !== undefined || texts.some((text) => FROM_TEAMMATE.test(text));
  context.shows =
    blocks.length === 0 || texts.some((text) => SHOWN_TEXT.test(text) || LOCAL_OUTPUT.test(text));
  if (isFromAgent) context.links = [{ kind: 'prompt', ifUnknown: 'private' }];
  // A fork gives the lines that it copies a new `promptId`, and leaves the rest as it was.
  if (line.turnPromptId !== undefined && line.turnPromptId !== line.promptId && !isFromAgent)
    context.forkedAt = asText(line.uuid);
  const isTyped =
    !line.isMeta && line.promptSource !== 'system' && texts.some((text) => !NOT_TYPED.test(text));
  // Only a person's prompt ends the turn that a private directory was worked in.
  if (isTyped && !isFromAgent) [context.isPrompt, context.continuesTurn] = [true, false];
}

function readRecord(line: JsonObject, context: LineContext): void {
  const attachment = asObject(line.attachment);
  context.shows = !NAMING_TYPES.has(line.type) && !NAMING_ATTACHMENTS.has(attachment?.type);
  context.aheadOf = earlyCall(line);
  // Words for an agent that is at work come this way.
  if (attachment?.type === 'queued_command' && context.agent !== undefined)
    context.links = [{ kind: 'prompt' }];
}
