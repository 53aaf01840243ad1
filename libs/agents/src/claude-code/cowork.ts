// Claude Desktop's Cowork gives each session a folder, which holds a `.claude` of its own beside the user's files.

const SESSIONS = 'local-agent-mode-sessions';
const WITHIN = new RegExp(`[\\\\/]${SESSIONS}[\\\\/](.+)`, 's');
/** An account, an organisation, perhaps `agent`, and the session. */
const MAX_FOLDERS_ABOVE = 4;

/** Where Cowork keeps its sessions on a platform. */
export function coworkFolders(
  platform: string,
  home: string,
  env: Record<string, string | undefined>,
): string[] {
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

/** Whether a path is in Cowork's folder, and neither among its transcripts nor a folder on the way to them. */
export function isBesideCoworkTranscripts(path: string, isFolder: boolean): boolean {
  const names = WITHIN.exec(path)?.[1]!.split(/[\\/]/);
  if (!names) return false;
  const session = names.findIndex((name, at) => name.startsWith('local_') || names[at + 1] === '.claude');
  if (session < 0) return !isFolder || names.length >= MAX_FOLDERS_ABOVE;
  const [own = '.claude', projects = 'projects', ...rest] = names.slice(session + 1);
  return own !== '.claude' || projects !== 'projects' || (!isFolder && rest.length === 0);
}
