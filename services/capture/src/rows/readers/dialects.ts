import { claudeCode } from './claude-code/claude-code';
import { codex } from './codex/codex';
import type { Dialect } from './dialect';

export const DIALECTS: readonly Dialect[] = [claudeCode, codex];
