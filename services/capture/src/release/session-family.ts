import { Problem } from '@weir/shared/problems';
import type { SessionFacts } from '@weir/shared/row-store';
import { lookupKey } from '@weir/shared/sealing';

const NAMED_RIVALS = 3;

/** By session key. One whose rows have all been erased has no name, but may have descendants. */
export type Lineages = Map<string, Pick<SessionFacts, 'session' | 'origins'>>;

export function sessionStartingWith(start: string, all: Lineages): string {
  if (all.get(lookupKey(start))?.session) return start;
  const names = Array.from(all.values(), ({ session }) => session).filter((name) => name.startsWith(start));
  if (names.length === 1) return names[0]!;
  if (names.length === 0) throw noSuchSession();
  const some = names.sort().slice(0, NAMED_RIVALS).join(', ');
  const message = `The ids of ${names.length} sessions start so, among them ${some}. Give more of the id.`;
  throw new Problem(409, 'session-ambiguous', message);
}

/** The session, and then all that descend from it, as a rule on it covers them. */
export function familyOf(session: string, all: Lineages): string[] {
  const children = new Map<string, string[]>();
  for (const [key, { origins }] of all) {
    for (const parent of origins.map(lookupKey)) {
      if (!children.has(parent)) children.set(parent, []);
      children.get(parent)!.push(key);
    }
  }
  const keys = new Set([lookupKey(session)]);
  for (const key of keys) for (const child of children.get(key) ?? []) keys.add(child);
  return [...keys].map((key) => all.get(key)!.session).filter(Boolean);
}

export function noSuchSession(): Problem {
  return new Problem(404, 'session-not-found', 'There is no such session. Check its id.');
}
