import type { Client } from '../client';

export const claudeCode: Client = {
  source: 'claude-code',
  name: 'Claude Code',
};
