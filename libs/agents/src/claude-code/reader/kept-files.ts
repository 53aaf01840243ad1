import { copyOf, type SessionFile, type Toucher, UUID } from '../../context';
import { asObject, asText, type JsonObject } from '../../json';
import { slugOf } from '../../reading/paths/slug';

export const SESSION_FILE_HINT =
  /claude|[\\/](?:projects|plans|todos|tasks|file-history|session-env|image-cache|debug)[\\/]/;
const OF_A_SESSION = new RegExp(
  `/(?:projects/[^/]+|claude(?:-\\d+)?/[^/]+|todos|tasks|file-history|session-env|image-cache|debug)/(${UUID})([-./].*)?$`,
);
const MEMORY = /^(.*)\/projects\/([^/]+)\/memory(?:\/|$)/;
const PROJECT = /^(.*)\/projects\/([^/]+)\/?$/;
const PLAN = /^(.*)\/plans\/([^/]+?)(?:-agent-\w+)?\.md$/;

export function planGroup(name: string): string {
  return `plan ${name}`;
}

/** The name of the plan that is this line's session's own. */
export function planOf(line: JsonObject): string | undefined {
  const path = asText(asObject(line.attachment)?.planFilePath);
  return (path && PLAN.exec(path.replaceAll('\\', '/'))?.[2]) ?? asText(line.slug);
}

/** The sessions that have worked in a directory, whose memory they share. */
export function projectGroup(cwd: string): string {
  return `project ${slugOf(cwd)}`;
}

export function sessionFile(
  path: string,
  { session, cwd, line, roots }: Toucher,
  isSearched = false,
): SessionFile | undefined {
  const isInRoot = /claude/i.test(path) || roots.some((root) => path.startsWith(`${root}/`));
  if (!isInRoot) return undefined;
  const isRoot = (folder = ''): boolean => /\/\.?claude[^/]*$/i.test(folder) || roots.includes(folder);

  const [, owner, rest] = OF_A_SESSION.exec(path) ?? [];
  if (owner !== undefined) return owner === session ? ownFile(path, rest, session) : { link: copyOf(owner) };

  const [, planRoot, plan] = PLAN.exec(path) ?? [];
  // A project may keep plans in a `.claude` of its own, and those are judged as the project is.
  const isInProject = cwd !== null && planRoot === `${cwd}/.claude` && !roots.includes(planRoot);
  if (plan !== undefined && isRoot(planRoot) && !isInProject)
    return { link: { kind: 'copy', group: planGroup(plan), ifUnknown: 'private' } };

  // The folder's name spells the directory that its sessions worked in.
  const [, projectRoot, project] = (!isSearched && PROJECT.exec(path)) || [];
  if (project !== undefined && isRoot(projectRoot))
    return { link: { kind: 'copy', group: projectGroup(project), ifUnknown: 'private' } };

  const [, memoryRoot, slug] = MEMORY.exec(path) ?? [];
  if (slug === undefined || !isRoot(memoryRoot)) return undefined;
  // A repository's subfolders and worktrees share its memory, which the client attaches by itself.
  const isOwn = line.type === 'attachment' || (cwd !== null && `${slugOf(cwd)}-`.startsWith(`${slug}-`));
  const group = projectGroup(slug);
  return isOwn
    ? { group, link: { kind: 'copy', group, feature: 'claude-code-memory' } }
    : { group, isForeign: true };
}

/** Transcripts and backups hold what the reader's own context may lack: another agent's work, or an earlier turn's. */
function ownFile(path: string, rest: string | undefined, session: string): SessionFile {
  const agent = /\/agent-([\w-]+)\.jsonl$/.exec(path)?.[1];
  if (agent !== undefined) return { link: { kind: 'copy', agent, ifUnknown: 'private' } };
  const holdsWork = path.includes('/file-history/') || /^(?:$|\.jsonl|\/subagents)/.test(rest ?? '');
  return holdsWork ? { link: { kind: 'copy', session } } : {};
}
