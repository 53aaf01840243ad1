import { asId, asList, asObject, asText, isObject, type JsonObject, NONE } from '../../json';
import { textsOf } from '../../reading/state/texts-of';
import type { Report, Trail } from '../../reading/state/trail';
import { parsed } from './parsed';

export const AGENT_TOOL =
  /(?:^|[._])(?:(?:spawn|wait|close|resume|interrupt)_agent|list_agents|send_input|send_message|followup_task|assign_task)$/;

/** The reports of other threads that a line's item carries. It changes nothing. */
export function reportsIn(type: string, item: JsonObject, trail: Trail): readonly Report[] {
  const said = saidIn(type, item, trail);
  // Newer clients name an agent by its path, such as `/root/look`.
  return said.length === 0
    ? NONE
    : said.map(({ agent, text }) => ({
        agent: trail.calls.shown.get(`agent ${agent}`)?.agent ?? agent,
        text,
      }));
}

/** An event tells which thread an agent's path stands for. */
export function noteAgentPath(item: JsonObject, trail: Trail): void {
  const [path, agent] = [asText(item.agent_path), asText(item.agent_thread_id)];
  if (path && agent) trail.calls.shown.set(`agent ${path}`, { agent: agent.slice(0, 256) });
}

/** Whether a message between agents comes from above, and so is a prompt. */
export function isFromParent({ author, recipient }: JsonObject): boolean {
  return typeof author === 'string' && asText(recipient)?.startsWith(`${author}/`) === true;
}

function saidIn(type: string, item: JsonObject, trail: Trail): readonly Report[] {
  if (typeof item.author === 'string') return inMessage(item);
  if (item.type === 'function_call_output') {
    const call = trail.calls.find(asId(item.call_id));
    const output = textsOf(item.output)[0] ?? '';
    if (call ? call.agent === undefined : !/^\{"(?:status":\{|previous_status|agents")/.test(output))
      return NONE;
    const fields = asObject(parsed(output, Infinity));
    // An output that was cut is no longer JSON.
    if (!fields) return /"(?:completed|errored)":/.test(output) ? inCutOutput(output, call?.agent) : NONE;
    return inStatuses(fields, call?.agent);
  }
  if (item.type === 'message' || item.type === 'user_message')
    return textsOf(item.content ?? item.message).flatMap(inText);
  const isCollab = type === 'event_msg' && /^collab/i.test(asText(item.type) ?? '');
  return isCollab ? inStatuses(item, asText(item.receiver_thread_id)) : NONE;
}

function inMessage(message: JsonObject): readonly Report[] {
  if (isFromParent(message)) return NONE;
  const text = textsOf(message.content).join('\n');
  const payload = text.startsWith('Message Type: ') ? text.indexOf('\nPayload:\n') : -1;
  return [{ agent: String(message.author), text: payload < 0 ? text : text.slice(payload + 10) }];
}

function inText(text: string): readonly Report[] {
  if (text.startsWith('{"author":')) {
    const message = asObject(parsed(text, Infinity));
    return typeof message?.author === 'string' && 'recipient' in message ? inMessage(message) : NONE;
  }
  if (!/^\s{0,8}<subagent_notification>/.test(text)) return NONE;
  // The report may quote a notification of its own.
  const body = text.slice(text.indexOf('>') + 1).replace(/<\/subagent_notification>\s{0,8}$/, '');
  const notice = asObject(parsed(body, Infinity));
  return notice ? inStatuses(notice, asText(notice.agent_id ?? notice.agent_path)) : inCutOutput(body, '');
}

/** `target` is the agent of a status that names none. */
function inStatuses(holder: JsonObject, target: string | undefined): Report[] {
  const own = holder.previous_status ?? holder.status;
  const byAgent = [holder.agents_states, holder.statuses, lastWords(own) === undefined ? own : undefined];
  const statuses: [unknown, unknown][] = [
    [target, own],
    ...byAgent.flatMap((map) => Object.entries(asObject(map) ?? {})),
    ...asList(holder.agents ?? holder.agent_statuses)
      .filter(isObject)
      .map((one): [unknown, unknown] => [one.thread_id ?? one.agent_name, one.agent_status ?? one.status]),
  ];
  const reports = new Map<string, Report>();
  for (const [name, status] of statuses) {
    const [agent, text] = [asText(name) ?? '', lastWords(status)];
    if (text !== undefined && agent !== '/root') reports.set(agent, { agent, text });
  }
  return [...reports.values()];
}

function lastWords(status: unknown): string | undefined {
  return isObject(status) ? asText(status.completed ?? status.message) : undefined;
}

function inCutOutput(output: string, target: string | undefined): Report[] {
  const named = Array.from(output.matchAll(/"([\w/-]{1,256})":\{"completed"/g), ([, name]) => name!);
  const agents = named.filter((name) => !name.endsWith('status'));
  return (agents.length > 0 ? agents : [target ?? '']).map((agent) => ({ agent, text: '' }));
}
