import type { Client } from '../client';
import { conversation } from './events';
import { usage } from './usage';

export const codex: Client = {
  source: 'codex',
  name: 'Codex',
  conversation,
  usage,
};
