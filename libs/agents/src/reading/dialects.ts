import { claudeCode } from '../claude-code/reader/line-reader';
import { codex } from '../codex/reader/line-reader';
import type { Dialect } from './dialect';

export const DIALECTS: readonly Dialect[] = [claudeCode, codex];
