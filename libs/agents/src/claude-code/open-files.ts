import type { ClientFolder } from '../client-folder';

export const CLAUDE_CODE_FOLDER: ClientFolder = {
  usualPlaces: ['.claude', '.config/claude'],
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

/** Beside the folder, in the home. Some versions keep the prompts of every project in it. */
export const CLAUDE_CODE_HOME_STORES: readonly string[] = ['.claude.json*'];

/** Claude Desktop's Cowork. A session works in its `outputs`, on what the user put in its `uploads`. */
export const COWORK_FOLDER: ClientFolder = {
  usualPlaces: [
    'Library/Application Support',
    'AppData/Roaming',
    'AppData/Local/Packages/Claude_*/LocalCache/Roaming',
    '.config',
  ].map((parent) => `${parent}/Claude/local-agent-mode-sessions`),
  openFiles: ['skills-plugin'],
  stores: [],
  workspaces: ['*/*/*', '*/*/agent/*'].flatMap((session) => [`${session}/outputs`, `${session}/uploads`]),
};
