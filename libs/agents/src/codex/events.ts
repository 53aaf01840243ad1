import { actionsByTool, blocksOf, contentEvents, contentOf } from '../content';
import type { ConversationEvent, ConversationFormat, Message } from '../events';
import { asObject, asString, asText, type JsonObject } from '../json';
import { isRefusal } from './refusals';
import { threadNames } from './thread-names';

const SCREEN_KINDS = new Map<unknown, Message['kind']>([
  ['user_message', 'prompt'],
  ['UserMessage', 'prompt'],
  ['agent_message', 'reply'],
  ['AgentMessage', 'reply'],
  ['agent_reasoning', 'thinking'],
]);
/** An editor or the app puts what is open, selected or attached before this heading. */
const REQUEST_HEADING = /^## My request(?: for Codex)?:/m;
const NOT_TYPED = /^\s*# (AGENTS\.md|Context from my IDE setup:|Files mentioned by the user:)/;
/** In the header above a command's output, or in older versions at the end of a JSON text. */
const EXIT_CODE =
  /^(?:Chunk ID: .*\n)?(?:Wall time: .*\n)?(?:Exit code:|Process exited with code) (-?\d+)|"metadata":\{"exit_code":(-?\d{1,10})[^{}]{0,80}\}\}$/;
const FAILURE = /^(?:Script failed\n|apply_patch verification failed: )/;

const actionOf = actionsByTool({
  read: ['read_file', 'view_image'],
  edit: ['apply_patch'],
  search: ['grep_files', 'list_dir'],
  shell: ['shell', 'shell_command', 'exec_command', 'write_stdin', 'container.exec', 'local_shell_call'],
  web: ['web_search_call'],
  agent: [
    'spawn_agent',
    'send_input',
    'send_message',
    'followup_task',
    'assign_task',
    'wait_agent',
    'resume_agent',
    'interrupt_agent',
    'close_agent',
    'list_agents',
  ],
});

export const conversation: ConversationFormat = {
  eventsOf(line) {
    const payload = asObject(line.payload) ?? {};
    switch (threadNames.sessionNamedBy(line) === undefined ? line.type : threadNames.rowType) {
      case threadNames.rowType:
        return titleEvents(line);
      case 'compacted':
        return [{ kind: 'compaction', text: asString(payload.message) }];
      case 'event_msg':
        if (payload.type === 'thread_name_updated') return titleEvents(payload);
        return screenEvents(payload.type === 'item_completed' ? (asObject(payload.item) ?? {}) : payload);
      case 'response_item':
        return itemEvents(payload);
      default:
        // The legacy format has bare items.
        return itemEvents(line);
    }
  },
  titleRowTypes: ['response_item', 'message', 'event_msg', threadNames.rowType],
  innerTypeOf: (line) => asText(asObject(line.payload)?.type),
};

function titleEvents({ thread_name }: JsonObject): ConversationEvent[] {
  const text = asString(thread_name).trim();
  return text === '' ? [] : [{ kind: 'title', text, by: 'user' }];
}

function screenEvents({ type, message, text, content }: JsonObject): ConversationEvent[] {
  const kind = SCREEN_KINDS.get(type);
  return kind ? copiesOf(message ?? text ?? content, kind, 'screen') : [];
}

function itemEvents(item: JsonObject): ConversationEvent[] {
  const id = asString(item.call_id);
  switch (item.type) {
    case 'message':
      if (item.role !== 'user' && item.role !== 'assistant') return contentEvents(item.content, 'note');
      return copiesOf(item.content, item.role === 'user' ? 'prompt' : 'reply', 'model');
    case 'reasoning':
      return [item.summary, item.content].flatMap((content) => copiesOf(content, 'thinking', 'model'));
    case 'function_call':
    case 'custom_tool_call':
    case 'local_shell_call':
    case 'web_search_call': {
      const name = asText(item.name) ?? item.type;
      const input = item.arguments ?? item.input ?? item.action;
      return [{ kind: 'call', id, name, action: actionOf(name), input }];
    }
    case 'function_call_output':
    case 'custom_tool_call_output': {
      const content = blocksOf(item.output).map(contentOf);
      return [{ kind: 'result', id, failed: hasFailed(item, asString(content[0])), content }];
    }
    default:
      return [];
  }
}

function copiesOf(content: unknown, kind: Message['kind'], copy: Message['copy']): ConversationEvent[] {
  return contentEvents(content, kind, typedIn).map((event) =>
    event.kind === kind ? { ...event, copy } : event,
  );
}

/** After the last heading, since a selection may quote one. */
function typedIn(text: string): string {
  const parts = /^\s*# (?!AGENTS\.md)|^\s*## My request/.test(text) ? text.split(REQUEST_HEADING) : [text];
  return parts.length === 1 && NOT_TYPED.test(text) ? '' : parts.at(-1)!;
}

/** No member says so: only the words that Codex puts around the output. */
function hasFailed(item: JsonObject, output: string): boolean {
  const [, inHeader, inJson] = EXIT_CODE.exec(output) ?? [];
  return Number(inHeader ?? inJson ?? 0) !== 0 || FAILURE.test(output) || isRefusal(item);
}
