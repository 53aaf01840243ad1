import { asId, asList, asObject, asText, insideTag, isObject, type JsonObject, NONE } from '../../json';
import type { LineFacts } from '../../reading/reader';
import type { Reach } from '../../reading/paths/places';
import { textsOf } from '../../reading/state/texts-of';
import type { Report, Trail } from '../../reading/state/trail';

const LAUNCHED = /^(?:Async agent launched|Spawned successfully)/;
const AGENT_ID = /^a[\da-f]{6,32}$/;
const TEAMMATE = /<teammate-message teammate_id="(?!team-lead")([^"]{1,256})"[^>]{0,1024}>/g;

/** One of the client's notices that a background command or agent has news. */
export interface TaskNotice {
  text: string;
  handle: string | undefined;
  callId: string | undefined;
}

export function noticesIn(text: string): TaskNotice[] {
  return text
    .split(/<(?:task|bash|agent)-notification>/)
    .slice(1)
    .map((notice) => ({
      text: notice,
      handle: insideTag(notice, 'task-id') ?? insideTag(notice, 'shell-id') ?? insideTag(notice, 'agent-id'),
      callId: insideTag(notice, 'tool-use-id'),
    }));
}

export function isAgentId(handle: string): boolean {
  return AGENT_ID.test(handle);
}

/** Whether a result says only that an agent or a forked skill is at work. Its report comes in a notice. */
export function isLaunch(result: JsonObject | undefined): boolean {
  if (result?.isAsync || (result?.background && result.agentId)) return true;
  return typeof result?.status === 'string' && /launched|spawned/.test(result.status);
}

/** The reports of sub-agents that a line carries. It changes nothing. */
export function reportsIn(line: JsonObject, trail: Trail): readonly Report[] {
  // A blob takes the places of the lines that it repeats.
  if (line.type === 'assistant' || line.type === 'api-request-blob') return NONE;
  const attachment = asObject(line.attachment);
  const content = asObject(line.message)?.content ?? attachment?.prompt ?? line.content;
  const reports: Report[] = [];
  for (const block of typeof content === 'string' ? [{ text: content }] : asList(content)) {
    if (!isObject(block)) continue;
    if (block.type === 'tool_result') reports.push(...reportInResult(block, line.toolUseResult, trail));
    else if (typeof block.text === 'string')
      for (const one of reportsInText(block.text, trail)) reports.push(one);
  }
  const [agent, summary] = [asText(attachment?.taskId), asText(attachment?.deltaSummary)];
  if (agent && summary && /agent/.test(asText(attachment?.taskType) ?? ''))
    reports.push({ agent, text: summary });
  return reports;
}

function reportInResult(block: JsonObject, details: unknown, trail: Trail): readonly Report[] {
  const id = asId(block.tool_use_id);
  const call = trail.calls.find(id);
  const result = asObject(details);
  const task = asObject(result?.task);
  const polled = /agent/.test(asText(task?.task_type) ?? '') ? asText(task?.task_id) : undefined;
  const named = polled ?? asText(result?.agentId);
  if (call?.agent === undefined && named === undefined) return NONE;

  const whole = textsOf(block.content).join('\n');
  if (isLaunch(result) || LAUNCHED.test(whole)) return NONE;
  const told = trail.calls.shown.peek(toldKey(id));
  const agent = named ?? asText(call?.agent) ?? /^agentId: ([\w-]+)/m.exec(whole)?.[1];
  // The agent did not start, or was stopped before it said anything.
  if (block.is_error && agent === undefined && !told) return NONE;
  const own = task ? (task.result ?? task.output) : (result?.content ?? result?.result);
  const text = own === undefined ? (insideTag(whole, 'output') ?? whole) : textsOf(own).join('\n');
  return task && text === '' ? NONE : [{ agent: agent ?? id ?? '', text, told }];
}

function reportsInText(text: string, trail: Trail): readonly Report[] {
  if (!/^\s{0,8}</.test(text)) return NONE;
  const notified = noticesIn(text).flatMap(({ text: notice, handle, callId }): Report[] => {
    const call = trail.calls.findRunning(handle) ?? trail.calls.find(callId);
    const said = insideTag(notice, 'result');
    if (handle === undefined || said === undefined) return [];
    const isAgent = call?.agent !== undefined || isAgentId(handle) || notice.includes('<summary>Agent ');
    return isAgent ? [{ agent: handle, text: said, told: trail.calls.shown.peek(toldKey(callId)) }] : [];
  });
  const parts = text.split(TEAMMATE);
  for (let at = 1; at < parts.length; at += 2) {
    const said = parts[at + 1]!.split('</teammate-message>', 1)[0]!.trim();
    if (!said.startsWith('{"type":"')) notified.push({ agent: parts[at]!, text: said });
  }
  return notified;
}

/** Some versions write a sub-agent's lines into its parent's file: wrapped as progress, or as they are. */
export function gatherAgentPlaces(line: JsonObject, facts: LineFacts, trail: Trail): void {
  if (line.type === 'progress' && isObject(asObject(line.data)?.message)) {
    gather(asText(line.parentToolUseID), facts, trail);
  } else if (line.isSidechain === true && line.agentId === undefined) {
    for (const [id, call] of trail.calls.unanswered()) if (call.agent === '') gather(id, facts, trail);
  }
}

function gather(
  callId: string | undefined,
  { cwd, touched, spelt, searched, retells }: LineFacts,
  trail: Trail,
): void {
  const known = trail.calls.shown.get(toldKey(callId));
  if (known && known.cwd === cwd && touched.length + searched.length === 0 && !retells) return;
  const reach: Reach = {
    touched: spelt ? touched.filter((path) => !spelt.includes(path)) : touched,
    searched,
    retells: retells || undefined,
  };
  const places = trail.newPlaces();
  for (const part of known ? [known, reach] : [reach]) places.absorb(part);
  trail.calls.shown.set(toldKey(callId), trail.carried(places));
}

function toldKey(callId: string | undefined): string {
  return `agent ${callId}`;
}
