import type { Client } from '../client';

export const codex: Client = {
  source: 'codex',
  name: 'Codex',
};
