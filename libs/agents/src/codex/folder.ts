import type { ClientFolder } from '../client-folder';
import { threadNames } from './thread-names';

export const folder: ClientFolder = {
  usualPlaces: ['.codex'],
  movedTo: (env) => env.CODEX_HOME,
  transcripts: ['sessions', 'archived_sessions', threadNames.file],
  openFiles: [
    ...['config.toml', '*.config.toml', 'config.json', 'config.yaml', 'hooks.json', 'themes'],
    ...['version.json', 'models_cache.json'],
    ...['AGENTS.md', 'AGENTS.override.md', 'instructions.md', 'rules', 'prompts'],
    ...[
      'skills',
      'vendor_imports',
      'plugins',
      '.tmp/plugins',
      '.tmp/bundled-marketplaces',
      'agents',
      'hooks',
    ],
    // Installed programs. `tmp/arg0` is on every command's PATH.
    ...['bin', 'packages', '.sandbox-bin', 'tmp/arg0'],
  ],
  stores: [
    ...['sessions', 'archived_sessions', threadNames.file, 'history.jsonl', 'log', '*.sqlite*'],
    ...['memories', 'memories_v2', 'plugins/data'],
  ],
  worktrees: 'worktrees',
};
