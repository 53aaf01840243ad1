import { homedir } from 'node:os';
import { join } from 'node:path';
import { coworkFolders } from '@weir/agents/claude-code/cowork';
import { NAME_INDEX } from '@weir/agents/codex/titles';
import { absolutePath } from './paths';

const AGENTS = [
  { variable: 'CLAUDE_CONFIG_DIR', defaults: ['.claude', '.config/claude'], folders: ['projects'] },
  { variable: 'CODEX_HOME', defaults: ['.codex'], folders: ['sessions', 'archived_sessions', NAME_INDEX] },
];
type Agent = (typeof AGENTS)[number];

export interface Sources {
  paths: string[];
  /** They are the agents' own folders, which the user did not name. */
  found: boolean;
}

function defaultRoots({ defaults }: Agent): string[] {
  return defaults.map((folder) => join(homedir(), folder));
}

function rootsInUse(agent: Agent): string[] {
  const configured = process.env[agent.variable];
  return configured ? [absolutePath(configured)] : defaultRoots(agent);
}

function coworkRoots(): string[] {
  return coworkFolders(process.platform, homedir(), process.env).map((folder) => absolutePath(folder));
}

/** Where Claude Code, Cowork and Codex write transcripts. The folders need not exist. */
export function transcriptFolders(): string[] {
  const folders = AGENTS.flatMap((agent) =>
    rootsInUse(agent).flatMap((root) => agent.folders.map((folder) => join(root, folder))),
  );
  return [...folders, ...coworkRoots()];
}

/** The agents' own folders. The defaults count even when overridden, as they may hold older transcripts. */
export function transcriptRoots(): string[] {
  const roots = AGENTS.flatMap((agent) => [...rootsInUse(agent), ...defaultRoots(agent)]);
  return [...new Set([...roots, ...coworkRoots()])];
}
