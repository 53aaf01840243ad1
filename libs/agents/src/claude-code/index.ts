import type { Client } from '../client';
import { cowork } from './cowork';
import { conversation } from './events';
import { folder } from './folder';
import { reader } from './reader';
import { sideFiles } from './side-files';
import { usage } from './usage';

export const claudeCode: Client = {
  source: 'claude-code',
  name: 'Claude Code',
  folder,
  hostFolders: [cowork],
  // Some versions keep the prompts of every project in it.
  homeStores: ['.claude.json*'],
  downloads: { data: ['claude/versions'], cache: [] },
  sideFiles,
  nameIndex: null,
  features: {
    'claude-code-memory': {
      name: "Claude Code's auto-memory",
      switchOff: '"autoMemoryEnabled": false in ~/.claude/settings.json',
    },
  },
  reader,
  conversation,
  usage,
};
