import type { StoredLink } from '../segments';
import type { Sessions } from './subject-list';
import { linksOf, sessionKeyIn, UNKNOWN_HOLDER } from '../sessions';

/** Sessions whose rows cannot be judged: those with damaged facts in any part, and all that draw on them. */
export class DamagedSessions {
  private readonly keys = new Set([UNKNOWN_HOLDER]);
  readonly hasAny: boolean;

  constructor(private readonly sessions: Sessions) {
    const { facts, byMessage, keyOf } = sessions;
    for (const [key, { isDamaged, isStuck }] of facts)
      if (isDamaged ?? isStuck) this.keys.add(sessionKeyIn(key));
    this.hasAny = this.keys.size > 1 || [...byMessage.values()].some((keys) => keys.has(UNKNOWN_HOLDER));
    for (let size = 0; this.hasAny && size < this.keys.size;) {
      size = this.keys.size;
      for (const [key, { origins, forkedAt = [], steps }] of facts) {
        const parents = [
          ...origins.map((origin) => ({ session: keyOf(origin) })),
          ...forkedAt.map((message) => ({ message })),
        ];
        if (this.includeAny([...parents, ...linksOf(steps)])) this.keys.add(sessionKeyIn(key));
      }
    }
  }

  includeAny(links: Pick<StoredLink, 'session' | 'message' | 'group'>[]): boolean {
    const { byMessage, byGroup } = this.sessions;
    return links.some(({ session, message, group }) =>
      [session ?? '', ...(byMessage.get(message!) ?? []), ...(byGroup.get(group!) ?? [])].some((key) =>
        this.keys.has(sessionKeyIn(key)),
      ),
    );
  }
}
