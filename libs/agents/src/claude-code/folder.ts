import type { ClientFolder } from '../client-folder';

export const folder: ClientFolder = {
  usualPlaces: ['.claude', '.config/claude'],
  movedTo: (env) => env.CLAUDE_CONFIG_DIR,
  transcripts: ['projects'],
  openFiles: [
    ...['settings.json', 'settings.local.json', 'keybindings.json', 'statusline*', 'themes', '.mcp.json'],
    ...['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'rules', 'output-styles'],
    ...['skills', 'plugins', 'commands', 'agents', 'hooks', 'workflows', 'scripts'],
    // Installed programs.
    ...['local', 'bin', 'downloads', 'chrome'],
  ],
  stores: [
    ...['projects', 'history.jsonl', 'file-history', 'plans', 'todos', 'tasks', 'debug', 'sessions'],
    ...['paste-cache', 'image-cache', 'plugins/data'],
  ],
};
