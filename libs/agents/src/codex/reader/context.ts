import {
  type ClientContext,
  clientGroup,
  copyOf,
  type FilePattern,
  type LineContext,
  type Link,
  plainContext,
  UUID,
} from '../../context';
import { asId, asList, asObject, asText, type JsonObject } from '../../json';
import { isRefusal } from '../refusals';

const ANY_THREAD: Link = { kind: 'copy', group: clientGroup('codex') };
const MEMORIES: Link = { ...ANY_THREAD, feature: 'codex-memories' };
/** An imported session does not say which one it was. */
const IMPORTED: Link = { kind: 'copy', group: clientGroup('claude-code') };

const ROLLOUT = new RegExp(`/rollout-[\\dT-]+-(${UUID})\\.jsonl(?:\\.zst)?$`);
const MEMORY_FOLDER = /^(.*)\/memories(?:_v\d+)?(?:\/|$)/;
const IN_WORKTREE = /[\\/]worktrees[\\/][^\\/]+[\\/][^\\/]/;
const DAY_MS = 86_400_000;
const THREAD_ID = new RegExp(UUID, 'g');
const READS_THREADS = /(?:read|list|search|wait)_threads?\b/;
const DELEGATES = /(?:spawn_agent|send_input|send_message\w*|_task)$/;
const DELEGATION = new RegExp(`<codex_delegation>\\s*<source_thread_id>(${UUID})`);
const MAX_THREADS = 16;
/** User messages that the client wrote, and which hold a file's or a command's content, or another agent's words. */
const SHOWN_TEXT =
  /^(?:# AGENTS\.md instructions|<(?:user_shell_command|user_action|skill|image|subagent_notification)\b)/;
const NAMING_TYPES: ReadonlySet<unknown> = new Set(
  `session_meta turn_context world_state compacted thread_settings_applied ghost_snapshot turn_diff exec_command_begin
  patch_apply_begin mcp_tool_call_begin exec_approval_request apply_patch_approval_request`.split(/\s+/),
);

export const codexContext: ClientContext = {
  contextOf: (line, session) => Object.assign(plainContext(), membersOf(line, session)),
  mayReport(line) {
    const payload = asObject(line.payload) ?? line;
    const item = asObject(payload.item) ?? payload;
    const text = asText(item.output) ?? (item.role === 'user' ? textsOf(item)[0] : undefined);
    return item.agents_states !== undefined || /^(?:<subagent_notification>|\{"status":\{)/.test(text ?? '');
  },
  groupsAt: () => [],
  awaits: () => undefined,
  sessionFileHint: /[\\/](?:rollout-|memories)/,
  sessionFile(path, { roots }) {
    const thread = path.includes('/rollout-') ? ROLLOUT.exec(path)?.[1] : undefined;
    if (thread !== undefined) return { link: copyOf(thread) };
    const root = path.includes('/memories') ? MEMORY_FOLDER.exec(path)?.[1] : undefined;
    return root !== undefined && (root.endsWith('/.codex') || roots.includes(root))
      ? { link: MEMORIES }
      : undefined;
  },
  reportOf: (session) => ({ kind: 'copy', session }),
  agentFile: fileOf,
  parentFile: fileOf,
  spawnMark: (first) => asText(asObject(first.payload)?.id),
  hasOwnName: (path, session) => path.includes(session),
  endsWork(line) {
    const type = asText(asObject(line.payload)?.type) ?? '';
    if (/^(?:(?:task|turn)_complete|turn_aborted)$/.test(type)) return true;
    return /^(?:task|turn)_started$|_call$/.test(type) ? false : undefined;
  },
};

function membersOf(line: JsonObject, session: string): LineContext {
  const payload = asObject(line.payload) ?? line;
  const item = asObject(payload.item) ?? payload;
  if (line.type === 'session_meta')
    return {
      links: linksOfHeader(payload),
      repository: repositoryOf(payload),
      groups: groupsOfHeader(payload),
    };
  if (NAMING_TYPES.has(line.type) || NAMING_TYPES.has(item.type)) return {};
  const type = asText(item.type) ?? '';
  // It gives the findings of a thread that it does not name.
  if (/^exited_?review_?mode$/i.test(type))
    return { shows: true, links: [{ kind: 'copy', group: reviewersOf(session) }] };
  if (type === 'task_started' && asText(item.turn_id)?.startsWith('external-import-'))
    return { links: [IMPORTED] };
  if (type === 'user_message' || type === 'UserMessage' || (type === 'message' && item.role !== 'assistant'))
    return contextOfInput(item);
  if (type === 'message' || type === 'agent_message' || type === 'AgentMessage') {
    const isImported = textsOf(item).some((text) => text.includes('[external_agent_tool_'));
    return { shows: true, isPrompt: item.author !== undefined, links: isImported ? [IMPORTED] : undefined };
  }
  const id = asId(item.call_id ?? item.id);
  if (!type.endsWith('_call') || type === 'view_image_tool_call') {
    const tool = asObject(item.invocation) ?? item;
    return {
      shows: !isRefusal(item),
      answers: id,
      links: tool.tool === undefined ? undefined : linksOfTool(tool),
    };
  }
  const args = item.arguments ?? item.input;
  return {
    calls: [id ?? ''],
    commands: typeof args === 'string' ? [args] : undefined,
    links: linksOfTool(item),
    delegates: DELEGATES.test(asText(item.name) ?? '') || undefined,
  };
}

function linksOfHeader(meta: JsonObject): Link[] | undefined {
  const subagent = asObject(asObject(meta.source)?.subagent);
  const parent = asText(meta.parent_thread_id ?? asObject(subagent?.thread_spawn)?.parent_thread_id);
  const base = asText(asObject(meta.history_base)?.thread_id);
  const links: Link[] = base === undefined ? [] : [copyOf(base)];
  const isReviewer = subagent?.other === 'guardian';
  if (parent !== undefined)
    links.push({
      kind: isReviewer ? 'copy' : 'prompt',
      session: parent,
      isStanding: true,
      // One that is forked as well repeats its parent's history in its own file.
      ifUnknown: meta.forked_from_id === parent && !isReviewer ? undefined : 'private',
    });
  else if (isReviewer) links.push({ ...ANY_THREAD, isStanding: true });
  // The threads that write the memories are given other threads to read.
  if (/memor/i.test(JSON.stringify([meta.source, meta.thread_source])))
    links.push({ ...MEMORIES, isStanding: true });
  return links.length > 0 ? links : undefined;
}

function reviewersOf(session: string): string {
  return `reviewers ${session}`;
}

function groupsOfHeader({ source, parent_thread_id, session_id }: JsonObject): string[] | undefined {
  const parent = asText(parent_thread_id ?? session_id);
  return asObject(source)?.subagent === 'review' && parent ? [reviewersOf(parent)] : undefined;
}

function repositoryOf({ cwd, git }: JsonObject): string | undefined {
  return IN_WORKTREE.test(asText(cwd) ?? '') ? asText(asObject(git)?.repository_url) : undefined;
}

/** A thread's id starts with its time, and its folder is named for that day in some time zone. */
function fileOf(thread: string): FilePattern {
  const ms = parseInt(thread.replace('-', '').slice(0, 12), 16);
  const days =
    ms > 0
      ? [-DAY_MS, 0, DAY_MS].map((off) => new Date(ms + off).toISOString().slice(0, 10).replaceAll('-', '/'))
      : [];
  const byDay = days.flatMap((day) => [`../../../${day}`, `../sessions/${day}`]);
  return { folders: ['.', ...byDay, '../../../../archived_sessions'], ending: `-${thread}.jsonl` };
}

function textsOf({ content, message }: JsonObject): string[] {
  const whole = asText(message ?? content);
  return whole === undefined
    ? asList(content).flatMap((block) => asText(asObject(block)?.text) ?? [])
    : [whole];
}

function contextOfInput(item: JsonObject): LineContext {
  const texts = textsOf(item);
  const holds = (words: string): boolean => texts.some((text) => text.includes(words));
  if (item.role === 'developer')
    return holds('MEMORY_SUMMARY BEGINS') ? { shows: true, links: [MEMORIES] } : {};
  const sender = texts.map((text) => DELEGATION.exec(text)?.[1]).find(Boolean);
  return {
    isPrompt: true,
    links: sender === undefined ? undefined : [{ kind: 'prompt', session: sender, ifUnknown: 'private' }],
    shows:
      texts.some((text) => SHOWN_TEXT.test(text)) ||
      holds('## Active selection') ||
      holds('## Selected text') ||
      asList(item.local_images).length > 0,
    // The reviewer's prompt quotes its parent.
    retells: holds('>>> TRANSCRIPT'),
  };
}

/** For a call, or for the event that holds its result. */
function linksOfTool(item: JsonObject): Link[] | undefined {
  const name = `${asText(item.namespace ?? item.server) ?? ''} ${asText(item.name ?? item.tool) ?? ''}`;
  // A script calls tools by their names.
  const script = name === ' exec' ? (asText(item.input) ?? '') : '';
  if (/^(?:memories | memories_)/.test(name) || /\btools\.memories/.test(script)) return [MEMORIES];
  if (READS_THREADS.test(script)) return [ANY_THREAD];
  if (!READS_THREADS.test(name)) return undefined;
  const threads = /read_thread$/.test(name) ? JSON.stringify(item.arguments ?? '').match(THREAD_ID) : null;
  return threads && threads.length <= MAX_THREADS ? threads.map(copyOf) : [ANY_THREAD];
}
