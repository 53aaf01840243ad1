const MAX_SLUG_CHARS = 200;

/** A directory as the name of a project's folder. Any client's tools may list such folders. */
export function slugOf(cwd: string): string {
  return cwd.slice(0, MAX_SLUG_CHARS).replace(/[^a-zA-Z\d]/g, '-');
}
