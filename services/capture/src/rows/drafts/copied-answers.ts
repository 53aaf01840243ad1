import { type LineContext, type Link, UUID } from '@weir/agents/context';
import { addLinks } from './row-context';

const ASKS_WEIR =
  /(?<![\w.-])weir(?:\.js)?["']?\s[^\n;|&]{0,200}?\b(?:rows|sessions|search|show|sql|usage)\b/;
/** As JSON names a session, within the client's own JSON, and as a table does. */
const NAMED_SESSION = new RegExp(String.raw`\\"session\\+": ?\\+"([^"\\]{1,512})|(?:\\n|  )(${UUID})`, 'g');
const MAX_NAMED_SESSIONS = 64;
const MAX_CALLS = 32;
const ANY_SESSION: Link = { kind: 'copy', ifUnknown: 'private' };

/** By the id of a call: the links of its answers, or that it asks Weir. */
export type SavedAnswers = [call: string, links: Link[] | 'weir'][];

/** Follows the calls whose answers copy other sessions: a client's tools for that, and Weir's own commands. */
export class CopiedAnswers {
  private readonly calls: Map<string, Link[] | 'weir'>;

  constructor(saved?: SavedAnswers) {
    this.calls = new Map(saved);
  }

  /** Adds to the context of a line that answers such a call. */
  follow(context: LineContext, line: Buffer, isWhole: boolean): void {
    if (context.calls) return this.note(context);
    const links = context.answers === undefined ? undefined : this.calls.get(context.answers);
    if (links) addLinks(context, links === 'weir' ? linksOfAnswer(line.toString(), isWhole) : links);
  }

  save(): SavedAnswers | undefined {
    return this.calls.size > 0 ? [...this.calls] : undefined;
  }

  private note(context: LineContext): void {
    const { calls = [], links } = context;
    const answer = asksWeir(context) ? 'weir' : links;
    if (!answer) return;
    for (const call of calls) this.calls.set(call.slice(0, 256), answer);
    for (const call of [...this.calls.keys()].slice(0, -MAX_CALLS)) this.calls.delete(call);
  }
}

/** A posted answer does not show what was asked, so its call stands for whatever it may hold. */
export function linkUnseenAnswer(context: LineContext): void {
  if (asksWeir(context)) addLinks(context, [ANY_SESSION]);
}

function asksWeir({ commands }: LineContext): boolean {
  return commands?.some((command) => command.includes('weir') && ASKS_WEIR.test(command)) === true;
}

function linksOfAnswer(text: string, isWhole: boolean): Link[] {
  const sessions = new Set(
    Array.from(text.matchAll(NAMED_SESSION), ([, inJson, inTable]) => inJson ?? inTable),
  );
  if (!isWhole || sessions.size > MAX_NAMED_SESSIONS) return [ANY_SESSION];
  return (sessions.size > 0 ? [...sessions] : [undefined]).map((session) => ({
    kind: 'copy',
    session,
    ifUnknown: 'outside',
  }));
}
