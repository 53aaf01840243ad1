import type { Client } from '../client';
import { conversation } from './events';
import { usage } from './usage';

export const claudeCode: Client = {
  source: 'claude-code',
  name: 'Claude Code',
  conversation,
  usage,
};
