import { claudeCodeContext } from './claude-code/context';
import { codexContext } from './codex/context';
import type { ClientContext } from './context';

/** By source. */
export const CLIENT_CONTEXTS: ReadonlyMap<string, ClientContext> = new Map([
  ['claude-code', claudeCodeContext],
  ['codex', codexContext],
]);
