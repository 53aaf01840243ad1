// Claude Desktop's Cowork gives each session a folder, which holds a `.claude` of its own beside the user's files.
import type { Environment, HostFolder } from '../client-folder';

const SESSIONS = 'local-agent-mode-sessions';
const WITHIN = new RegExp(`[\\\\/]${SESSIONS}[\\\\/](.+)`, 's');
/** An account, an organisation, perhaps `agent`, and the session. */
const MAX_FOLDERS_ABOVE = 4;

/** A session works in its `outputs`, on what the user put in its `uploads`. */
export const cowork: HostFolder = {
  usualPlaces: [
    'Library/Application Support',
    'AppData/Roaming',
    'AppData/Local/Packages/Claude_*/LocalCache/Roaming',
    '.config',
  ].map((parent) => `${parent}/Claude/${SESSIONS}`),
  pathsOn: coworkFolders,
  isBesideTranscripts,
  openFiles: ['skills-plugin'],
  stores: [],
  workspaces: ['*/*/*', '*/*/agent/*'].flatMap((session) => [`${session}/outputs`, `${session}/uploads`]),
};

export function coworkFolders(platform: string, home: string, env: Environment): string[] {
  const local = env.LOCALAPPDATA || `${home}/AppData/Local`;
  const settings: Record<string, string[]> = {
    darwin: [`${home}/Library/Application Support`],
    win32: [
      env.APPDATA || `${home}/AppData/Roaming`,
      // The Microsoft Store's build.
      `${local}/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming`,
    ],
  };
  const folders = settings[platform] ?? [`${home}/.config`, env.XDG_CONFIG_HOME || `${home}/.config`];
  return [...new Set(folders)].map((folder) => `${folder}/Claude/${SESSIONS}`);
}

function isBesideTranscripts(path: string, isFolder: boolean): boolean {
  const names = WITHIN.exec(path)?.[1]!.split(/[\\/]/);
  if (!names) return false;
  const session = names.findIndex((name, at) => name.startsWith('local_') || names[at + 1] === '.claude');
  if (session < 0) return !isFolder || names.length >= MAX_FOLDERS_ABOVE;
  const [own = '.claude', projects = 'projects', ...rest] = names.slice(session + 1);
  return own !== '.claude' || projects !== 'projects' || (!isFolder && rest.length === 0);
}
