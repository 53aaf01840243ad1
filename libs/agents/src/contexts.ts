import { claudeCodeContext } from './claude-code/reader/context';
import { codexContext } from './codex/reader/context';
import type { ClientContext } from './context';

/** By source. */
export const CLIENT_CONTEXTS: ReadonlyMap<string, ClientContext> = new Map([
  ['claude-code', claudeCodeContext],
  ['codex', codexContext],
]);
