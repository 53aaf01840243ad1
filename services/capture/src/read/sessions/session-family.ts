import { Problem } from '@weir/shared/contracts/problems';
import { drawnBySession, type FactsBySession, partsOf } from '@weir/shared/store/sessions';
import { lookupKey } from '@weir/shared/platform/sealing';

const NAMED_RIVALS = 3;

export function sessionStartingWith(start: string, all: FactsBySession): string {
  const names = [...new Set(Array.from(all.values(), ({ session }) => session))].filter(
    (name) => name && name.startsWith(start),
  );
  if (names.includes(start)) return start;
  if (names.length === 1) return names[0]!;
  if (names.length === 0) throw noSuchSession();
  const some = names.sort().slice(0, NAMED_RIVALS).join(', ');
  const message = `The ids of ${names.length} sessions start so, among them ${some}. Give more of the id.`;
  throw new Problem(409, 'session-ambiguous', message);
}

/**
 * The keys and names of the session's parts, and then of its descendants, as a rule on the session covers them. A part
 * whose rows have all been erased is left out, but its descendants are not.
 */
export function familyOf(session: string, all: FactsBySession): Map<string, string> {
  const named = lookupKey(session);
  const keys = new Set(partsOf(named, all));
  const children = new Map<string, string[]>();
  for (const [key, { origins, part }] of all) {
    for (const origin of origins.map(lookupKey)) {
      for (const parent of origin === named ? [named] : drawnBySession(origin, part, all).own)
        if (!children.get(parent)?.push(key)) children.set(parent, [key]);
    }
  }
  for (const key of keys) for (const child of children.get(key) ?? []) keys.add(child);
  return new Map([...keys].flatMap((key) => (all.get(key)?.session ? [[key, all.get(key)!.session]] : [])));
}

export function noSuchSession(): Problem {
  return new Problem(404, 'session-not-found', 'There is no such session. Check its id.');
}
