import { MAX_TRACED_CHARS } from '../../reading/paths/places';

/** Arguments come as JSON in a string, unless they are a patch, a script, malformed or too long. */
export function parsed(args: unknown, maxChars = MAX_TRACED_CHARS): unknown {
  if (typeof args !== 'string' || args.length > maxChars || !/^\s{0,8}\{/.test(args)) return args;
  try {
    return JSON.parse(args);
  } catch {
    return args;
  }
}
