import { folded, type Path } from '@weir/shared/contracts/paths';
import { shortestName } from '../paths/aliases';
import { atMostLocalOnly, latestStrictest, type Reason } from '../causes';
import { matchesName } from '../paths/globs';
import type { PrivateDirectories } from '../rules/private-directories';
import type { Speller, Spelling } from '../disk/spellings';

const REDACTION = /\[redacted:[a-z-]{1,40}\]/g;
/** A name that the redactor could have taken for a key. */
const LIKE_A_KEY = /\S{20}/;

export function isRedacted(text: string): boolean {
  return text.includes('[redacted:') && text.search(REDACTION) >= 0;
}

export function withRedactionsAs(text: string, standIn: string): string {
  return text.replace(REDACTION, standIn);
}

/** Whether a name is likely to be the one that was redacted. */
export function mayHaveBeen(redacted: string, name: string): boolean {
  return LIKE_A_KEY.test(name) && matchesName(folded(withRedactionsAs(redacted, '*')), folded(name));
}

/**
 * The strictest private directory that a redacted path may have been in. A redaction may stand for any text, separators
 * included. Such a guess drops a row only if the directory's name looks like a key, and never erases one.
 */
export function reachedBeforeRedaction(
  given: Path,
  directories: PrivateDirectories,
  { isSearched, isErasing }: { isSearched: boolean; isErasing: boolean },
): Reason | undefined {
  const { root, names } = shortestName(given);
  const first = names.findIndex(isRedacted);
  if (first < 0) return undefined;
  const reached = (standIn: string): ReturnType<PrivateDirectories['reaching']> =>
    directories.reaching({ root, names: names.map((name) => withRedactionsAs(name, standIn)) }, isSearched);
  const likely = reached('*').filter(({ keys }) => {
    const name = keys[first + 1];
    return name === undefined || (!isErasing && mayHaveBeen(names[first]!, name));
  });
  return latestStrictest([
    ...likely.map(({ reason }) => reason),
    ...reached('**').map(({ reason }) => atMostLocalOnly(reason)),
  ]);
}

/** Looks for markers in the entries that a redacted name may stand for, since no other path may lead there. */
export function sightRedacted({ path, place }: Spelling, speller: Speller): void {
  const first = path.names.findIndex(isRedacted);
  const parent =
    first > 0 ? speller.placeAt({ root: path.root, names: path.names.slice(0, first) }) : undefined;
  for (const name of (place && parent?.namesOfNote()) ?? [])
    if (mayHaveBeen(path.names[first]!, name))
      speller.spell({ root: path.root, names: path.names.with(first, name) });
}
