import type { JsonObject } from '../json';

const REFUSAL =
  /^(?:(?:exec command |patch )?rejected by user|exec_command failed(?: for `[^]*`)?: CreateProcess \{ message: "Rejected\(\\"rejected by user\\"\)" \})$/;
const OUTPUTS = ['aggregated_output', 'stdout', 'stderr', 'formatted_output'];

/**
 * Whether an item ends a call that the user refused. Codex puts a header above whatever a command printed, and these
 * words are the whole of the output.
 */
export function isRefusal(item: JsonObject): boolean {
  if (item.status !== 'declined') return typeof item.output === 'string' && REFUSAL.test(item.output);
  // It may have run in the sandbox before the user was asked.
  return OUTPUTS.map((name) => item[name]).every(
    (text) => !text || (typeof text === 'string' && REFUSAL.test(text)),
  );
}
