import { asList, asObject, type JsonObject, NONE } from '../json';

/** How a message starts that holds what a slash command or a hook printed. */
export const LOCAL_OUTPUT = /^(?:\s{0,8}<(?:local-command-std|[a-z-]{1,32}-hook>)|\w{1,32} hook feedback:)/;

/** What a hook printed, if this attachment or record is about one. */
export function hookOutputs(record: JsonObject): readonly string[] {
  const kind = record.subtype ?? record.type;
  if (typeof kind !== 'string' || !kind.includes('hook')) return NONE;
  const { content, stdout, stderr, message, blockingError, response, hookErrors, hookAdditionalContext } =
    record;
  const outputs = [
    ...[content, hookErrors, hookAdditionalContext].flatMap((one) =>
      typeof one === 'string' ? one : asList(one),
    ),
    stdout,
    stderr,
    message,
    asObject(blockingError)?.blockingError ?? blockingError,
    response && JSON.stringify(response),
  ];
  return [...new Set(outputs)].filter((text): text is string => typeof text === 'string' && text !== '');
}
