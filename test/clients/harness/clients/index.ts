import { claudeCode } from './claude-code';
import type { Client } from './client';
import { codex } from './codex';

export const CLIENTS: Client[] = [claudeCode, codex];
