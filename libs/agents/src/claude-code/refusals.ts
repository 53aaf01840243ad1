import { asList, asObject, asText, type JsonObject } from '../json';

const OPENING =
  /^(?:The user doesn't want to (?:proceed with this tool use|take this action right now)\.|Permission (?:to use|to read|for this) |Claude requested permissions to |(?:<tool_use_error>)?File is in a directory that is denied)/;
const STOP = 'STOP what you are doing and wait for the user to tell you how to proceed.';
const FIXED: ReadonlySet<string> = new Set([
  `The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, the new_string was NOT written to the file). ${STOP}`,
  `The user doesn't want to take this action right now. ${STOP}`,
  '<tool_use_error>File is in a directory that is denied by your permission settings.</tool_use_error>',
  'File is in a directory that is denied by your permission settings.',
]);
const ONE_SENTENCE =
  /^(?:Permission to (?:use|read) [^\n]+ has been denied\.|Claude requested permissions to [^\n]+, but you haven't granted it yet\.)$/;
/** Its other kinds are for calls that were cut short. */
const DENIAL_KIND = /^(?:user-rejected|permission-rule|automode-)/;

/**
 * Whether a line is the result of a call that the user or a rule refused. A tool could print the same words, so either
 * a field that only the client writes says so too, or the error holds nothing else.
 */
export function isRefusal({ message, toolUseResult, toolDenialKind }: JsonObject): boolean {
  const blocks = asList(asObject(message)?.content);
  const { content, is_error: isError } = asObject(blocks[0]) ?? {};
  const isRejected = toolUseResult === 'User rejected tool use';
  if (!(isError === true || isRejected) || blocks.length !== 1 || typeof content !== 'string') return false;
  if (asObject(toolUseResult) || !OPENING.test(content)) return false;
  return (
    isRejected ||
    DENIAL_KIND.test(asText(toolDenialKind) ?? '') ||
    FIXED.has(content) ||
    ONE_SENTENCE.test(content)
  );
}
