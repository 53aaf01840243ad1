import { codeOf } from '@weir/shared/contracts/problems';

interface Read<T> {
  data: T | undefined;
  error: unknown;
  refetch: () => unknown;
}

const WITHHELD = 'This is withheld. If it is local-only, an admin can tick “Show local-only rows” to see it.';

/** What has since been made private, or erased, does not stay on the page under the error. */
export function unlessRefused<T>({ data, error, refetch }: Read<T>): Read<T> {
  const code = codeOf(error) ?? '';
  if (code.endsWith('-withheld')) return { data: undefined, error: new Error(WITHHELD), refetch };
  return { data: code.endsWith('-not-found') ? undefined : data, error, refetch };
}
