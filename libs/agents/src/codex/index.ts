import type { Client } from '../client';
import { conversation } from './events';
import { folder } from './folder';
import { reader } from './reader';
import { threadNames } from './thread-names';
import { usage } from './usage';

export const codex: Client = {
  source: 'codex',
  name: 'Codex',
  folder,
  hostFolders: [],
  homeStores: [],
  downloads: { data: [], cache: ['codex-runtimes'] },
  sideFiles: null,
  nameIndex: threadNames,
  features: {
    'codex-memories': {
      name: "Codex's memories",
      switchOff: 'memories = false under [features] in ~/.codex/config.toml',
    },
  },
  reader,
  conversation,
  usage,
};
