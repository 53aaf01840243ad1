import type { Action, ConversationEvent, Image, Message } from './events';
import { asObject, asString, textOf } from './json';

const RASTER = /^image\/(png|jpeg|gif|webp)$/;
const DATA_URL = /^data:([\w/+.-]{1,40});base64,/;
/** What clients add to the user's turn. One list serves all, because they import each other's sessions. */
const INJECTED =
  /^\s*(# AGENTS\.md instructions|<(system-reminder|local-command-\w+|ide_\w+|task-notification|environment_context|user_instructions)>)/;
/** Any other tag may be a client's too. */
const TAGGED = /^\s*<[a-z][\w-]*[\s>]/;

/** A message's content is a text, or a list of blocks as the model APIs define them. */
export function blocksOf(content: unknown): unknown[] {
  if (content === undefined || content === null) return [];
  return Array.isArray(content) ? content : [content];
}

/** Any block that is not a text or an image, a link to an image too, is given as JSON. */
export function contentOf(block: unknown): string | Image {
  const { type, text, source, image_url: url } = asObject(block) ?? {};
  if (typeof text === 'string') return text;
  const [prefix = '', urlType] = DATA_URL.exec(asString(url)) ?? [];
  const mediaType = urlType ?? asString(asObject(source)?.media_type);
  const base64 = urlType ? asString(url).slice(prefix.length) : asString(asObject(source)?.data);
  const isImage = (type === 'image' || type === 'input_image') && RASTER.test(mediaType) && base64 !== '';
  return isImage ? { kind: 'image', type: mediaType, base64 } : textOf(block);
}

/** The events of a message's content. `typedIn` finds the person's own words in a prompt. */
export function contentEvents(
  content: unknown,
  kind: Message['kind'] | 'note',
  typedIn = (text: string): string => text,
): ConversationEvent[] {
  return blocksOf(content).flatMap((block): ConversationEvent[] => {
    const text = contentOf(block);
    if (typeof text !== 'string') return [text];
    const members = asObject(block);
    if (typeof block !== 'string' && typeof members?.text !== 'string')
      return [{ kind: 'note', label: asString(members?.type) || 'Block', text }];
    if (text.trim() === '') return [];
    if (kind === 'note' || (kind === 'prompt' && INJECTED.test(text)))
      return [{ kind: 'note', label: 'Context', text }];
    return [
      kind === 'prompt' ? { kind, text, typed: TAGGED.test(text) ? '' : typedIn(text) } : { kind, text },
    ];
  });
}

/** Makes a lookup from the names of each action's tools. */
export function actionsByTool(tools: Partial<Record<Action, string[]>>): (tool: string) => Action {
  const actions = Object.keys(tools) as Action[];
  return (tool) => actions.find((action) => tools[action]!.includes(tool)) ?? 'other';
}
