import { actionsByTool, blocksOf, contentEvents, contentOf } from '../content';
import type { ConversationEvent, ConversationFormat, Title } from '../events';
import { asObject, asString, asText, type JsonObject } from '../json';

const COMMAND_TAG = /<command-(name|message|args)>([^<]*)<\/command-\1>/g;
const NOT_TYPED =
  /^\s*(Caveat: |\[Request interrupted by user|This session is being continued from a previous)/;
/** Bounded, because each repeat takes stack. */
const EDITOR_NOTES = /^(?:\s*<(ide_\w+|system-reminder)>[^]*?<\/\1>){1,1000}/;

const actionOf = actionsByTool({
  read: ['Read', 'NotebookRead'],
  edit: ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'],
  search: ['Grep', 'Glob', 'LS'],
  shell: ['Bash', 'PowerShell', 'BashOutput', 'KillShell'],
  web: ['WebFetch', 'WebSearch', 'web_fetch', 'web_search'],
  agent: ['Agent', 'Task', 'SendMessage'],
});

export const conversation: ConversationFormat = {
  eventsOf(line) {
    const events = lineEvents(line);
    if (line.isSidechain === true) for (const event of events) event.agent = asString(line.agentId);
    return events;
  },
  titleRowTypes: ['user', 'custom-title', 'ai-title'],
};

function lineEvents(line: JsonObject): ConversationEvent[] {
  const content = asObject(line.message)?.content;
  switch (line.type) {
    case 'custom-title':
      return titleEvents(line.customTitle, 'user');
    case 'ai-title':
      return titleEvents(line.aiTitle, 'model');
    case 'system':
      return line.subtype === 'compact_boundary' ? [{ kind: 'compaction', text: '' }] : [];
    case 'assistant':
      return blocksOf(content).flatMap((block) => blockEvents(block, 'reply'));
    case 'user':
      if (line.isCompactSummary === true) {
        const texts = blocksOf(content).map((block) => asString(contentOf(block)));
        return [{ kind: 'note', label: 'Summary so far', text: texts.join('\n') }];
      }
      if (line.isMeta === true) return blocksOf(content).flatMap((block) => blockEvents(block, 'note'));
      return promptBlocks(content).flatMap((block) => commandEvents(block) ?? blockEvents(block, 'prompt'));
    default:
      return [];
  }
}

function titleEvents(title: unknown, by: Title['by']): Title[] {
  const text = asText(title);
  return text === undefined ? [] : [{ kind: 'title', text, by }];
}

function blockEvents(block: unknown, kind: 'prompt' | 'reply' | 'note'): ConversationEvent[] {
  const { type, thinking, id, name, input, tool_use_id, is_error, content } = asObject(block) ?? {};
  switch (type) {
    case 'thinking':
      return contentEvents(asString(thinking), 'thinking');
    case 'tool_use':
    case 'server_tool_use':
      return [
        { kind: 'call', id: asString(id), name: asString(name), action: actionOf(asString(name)), input },
      ];
    case 'tool_result': {
      const failed = is_error === true;
      return [
        { kind: 'result', id: asString(tool_use_id), failed, content: blocksOf(content).map(contentOf) },
      ];
    }
    default:
      return contentEvents([block], kind, (text) => (NOT_TYPED.test(text) ? '' : text));
  }
}

/** An editor's notes can share a text with what was typed after them. */
function promptBlocks(content: unknown): unknown[] {
  const notes = EDITOR_NOTES.exec(asString(content))?.[0];
  return notes === undefined ? blocksOf(content) : [notes, asString(content).slice(notes.length).trimStart()];
}

/** A slash command is stored as tags. Text with anything else in it stays as it is. */
function commandEvents(block: unknown): ConversationEvent[] | undefined {
  const text = asString(block);
  if (!text.startsWith('<command-') || text.replace(COMMAND_TAG, '').trim() !== '') return undefined;
  const tags = new Map(Array.from(text.matchAll(COMMAND_TAG), ([, name, value]) => [name, value]));
  if (!tags.has('name')) return undefined;
  return contentEvents(`${tags.get('name')} ${tags.get('args') ?? ''}`.trim(), 'prompt', () => '');
}
