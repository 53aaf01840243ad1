export type SubjectKind =
  /** The directory a row was written in. */
  | 'cwd'
  /** A file or directory that a tool call named. */
  | 'touched'
  /**
   * A touched file in a client's or a temporary folder that is accounted for by other means, such as the session's own
   * plan. Only rules and markers apply to it.
   */
  | 'own-transcript'
  /** A directory whose contents were searched, at any depth. */
  | 'searched'
  /** The URL of the repository whose worktree a row was written in. It takes the class of that repository's checkouts. */
  | 'repository'
  | 'source'
  | 'session'
  /** Stands in for the cwd of a posted row that has none. Its value is empty. */
  | 'nowhere'
  /** May be a copy of anything: `local-only` once anything is private, and outside every scope. Its value is the home that it lies in, or empty. */
  | 'private';

/** One thing a row is about. A string, so that sets and maps tell equal ones apart for free. */
export type Subject = `${SubjectKind}:${string}`;

export function splitSubject(subject: Subject): [kind: SubjectKind, value: string] {
  const colon = subject.indexOf(':');
  return [subject.slice(0, colon) as SubjectKind, subject.slice(colon + 1)];
}

export { ANYWHERE } from '@weir/agents/parse-path';
