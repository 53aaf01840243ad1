import type { LineFacts } from '@weir/agents/reading/reader';

const GOES_UP = /[\\/]\.\.[\\/]$/;

/**
 * A secret's marker can swallow the rest of a command, and the places that it names. Those may be part of the secret,
 * so each is widened to the deepest directory that the redacted line still spells.
 */
export function hiddenPlaces(original: LineFacts, redacted: LineFacts): string[] {
  const [touched, searched] = [new Set(redacted.touched), new Set(redacted.searched)];
  const spelt = new Set([redacted.cwd ?? '/', ...touched].flatMap((path) => [...directoriesOf(path)]));
  const hidden = [
    ...original.touched.filter((path) => !touched.has(path)),
    ...original.searched.filter((path) => !searched.has(path)),
    ...(original.listed ?? []).filter((path) => !redacted.listed?.includes(path)),
  ];
  const widen = (path: string): string => {
    const [root = '/', ...below] = directoriesOf(path);
    const firstHidden = below.findIndex((directory) => !spelt.has(directory) && !GOES_UP.test(directory));
    if (firstHidden < 0) return below.at(-1) ?? root;
    const comesBackOut = below.slice(firstHidden).some((directory) => GOES_UP.test(directory));
    return comesBackOut ? root : (below[firstHidden - 1] ?? root);
  };
  return [...new Set(hidden.map(widen))];
}

/** From the root down to the path itself, each with a separator at its end. As spelt, which `parsePath` would not keep. */
function* directoriesOf(path: string): Generator<string> {
  for (const { index } of path.matchAll(/[\\/]/g)) yield path.slice(0, index + 1);
  if (!/[\\/]$/.test(path)) yield path + (path.includes('\\') ? '\\' : '/');
}
