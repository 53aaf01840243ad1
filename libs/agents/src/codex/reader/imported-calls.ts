import { touchSpelt } from '../../reading/output/touch-shown';
import type { Places } from '../../reading/paths/places';
import { touchArgument, touchArguments } from '../../reading/state/tool-paths';
import type { Trail } from '../../reading/state/trail';
import { parsed } from './parsed';

/** Such calls have no ids, so a result may belong to any of those just before it. */
const IMPORTED = 'imported';
const TAG = /\[external_agent_tool_(?:call: ([^\]\n]{0,256})|result[^\]\n]{0,64})\]\n?/;
const FILE_TOOL = /^(?:Read|Edit|MultiEdit|Write|Web\w+)$/;

/** Codex imports Claude Code's sessions with their calls and results as tagged text in its replies. */
export function readImportedCalls(text: string, trail: Trail): void {
  if (!text.includes('[external_agent_tool_')) return;
  const parts = text.split(TAG);
  for (let at = 1; at < parts.length; at += 2) {
    const body = parts[at + 1]!.split('\n[/external_agent_tool_', 1)[0]!;
    const tool = parts[at];
    if (tool === undefined) {
      const call = trail.calls.answer(IMPORTED);
      trail.inherit(call);
      trail.show(call, [body], !/(?:\.\.\.|…)$/.test(body));
      continue;
    }
    const places = trail.newPlaces();
    const earlier = trail.calls.unanswered().find(([id]) => id === IMPORTED)?.[1];
    if (earlier) places.continue(earlier);
    touchCall(tool, body, places);
    const isOpaque = FILE_TOOL.test(tool) && (!earlier || earlier.isOpaque);
    trail.call(IMPORTED, places, isOpaque ? { isOpaque } : undefined);
  }
}

function touchCall(tool: string, body: string, places: Places): void {
  const fields = body.split(/^(description|command|file|input): /m);
  for (let at = 1; at < fields.length; at += 2) {
    const [name, value] = [fields[at]!, fields[at + 1]!.trimEnd()];
    if (name === 'input') touchArguments(tool, parsed(value), places);
    else touchArgument(name, value, places);
  }
  touchSpelt(body, places);
}
