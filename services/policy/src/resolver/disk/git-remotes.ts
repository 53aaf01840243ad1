import { repositoryConfigOf } from './git-worktree';

const REMOTE_URL = /^[ \t]*(?:push)?url[ \t]*=[ \t]*"?([^"\r\n]+)/gim;

/** Equal for the https, ssh and `user@host:path` spellings of a repository. It holds no credential. */
export function repositoryKey(url: string): string {
  const text = url.trim().toLowerCase();
  const scheme = /^[a-z][a-z\d+.-]*:\/\//.exec(text)?.[0];
  const [authority = '', ...names] = text.slice(scheme?.length).split('/');
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  const start = scheme ? [host.replace(/:\d*$/, '')] : host.split(':');
  return [...start, ...names]
    .filter((name) => name !== '')
    .join('/')
    .replace(/\/?\.git$/, '');
}

/** The keys of a main checkout's remotes. Undefined if the directory is not the top of one. */
export function remotesOf(directory: string): string[] | undefined {
  // Only `remote` sections, because submodule sections have URLs too.
  const sections = repositoryConfigOf(directory)?.split(/^[ \t]*\[/m);
  return sections
    ?.filter((section) => /^remote\b/i.test(section))
    .flatMap((section) => [...section.matchAll(REMOTE_URL)].map(([, url]) => repositoryKey(url!)));
}
