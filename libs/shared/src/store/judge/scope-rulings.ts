import type { Subject } from '../../contracts/privacy';
import { lookupKey } from '../../platform/sealing';
import { isOutdated, type Scope } from '../segments';
import { DamagedSessions } from './damaged-sessions';
import { type SubjectList, END_OF_SCOPE, isPlaced, memoised } from './subject-list';
import { Exposures, type Verdicts } from './exposures';
import {
  ALLOWED,
  asFollowing,
  asRetold,
  DAMAGED,
  ERASED_CAUSE,
  type Ruling,
  stricter,
  strictestRuling,
  UNKNOWN_CAUSE,
  UPGRADING,
  withHolds,
} from './ruling';
import { drawnByMessage, isClosed, linksOf } from '../sessions';

const LOST: Ruling = { class: 'ignore' };
const ERASED: Ruling = { class: 'ignore', reason: 'session-rule', isErased: true };
const UNKNOWN: Ruling = { class: 'local-only', reason: 'unknown-session', cause: 'unknown-summary' };

export interface RulingOptions extends Omit<Verdicts, 'on'> {
  /** The caller gave `within`, so a row with no directory counts as outside. */
  hasWithin: boolean;
  /** The caller asks only which rows an erasure covers. */
  isAlone: boolean;
}

/** The rulings that a row inherits: a firm one, and holds that a release can waive. */
interface Taken {
  firm: Ruling;
  holds: Ruling[];
}

/** Combines the verdicts on single subjects into a ruling for each scope. */
export class ScopeRulings {
  private readonly notable: (Ruling | undefined)[];
  private readonly exposures: Exposures;
  private readonly unplaced: Ruling;
  private readonly hasOutdated: boolean;
  private readonly damaged: DamagedSessions;
  private readonly retold = memoised((key) => this.retell(key));
  private readonly waiverOf = memoised(lookupKey);

  constructor(
    private readonly subjectList: SubjectList,
    rulings: Map<Subject, Ruling>,
    private readonly asked: RulingOptions,
  ) {
    this.notable = new Array<Ruling | undefined>(subjectList.numbers.size).fill(undefined);
    for (const [subject, ruling] of rulings) this.notable[subjectList.numbers.get(subject)!] = ruling;
    this.exposures = new Exposures(subjectList.sessions, { ...asked, on: (subject) => rulings.get(subject) });
    // A stuck session counts as damaged instead, so that other rows do not wait for its upgrade.
    this.hasOutdated = [...subjectList.sessions.facts.values()].some(
      (facts) => facts.isOutdated && !facts.isStuck,
    );
    this.damaged = new DamagedSessions(subjectList.sessions);
    const outside = asked.hasWithin || undefined;
    this.unplaced = { class: 'local-only', reason: 'no-directory', cause: 'no-directory', outside };
  }

  /** A ruling for each scope of `subjectList.indexes[at]`. */
  of(at: number): Ruling[] {
    const { scopes } = this.subjectList.indexes[at]!;
    const { partKey, isErased, identity, places } = this.subjectList.entries[at]!;
    const facts = this.subjectList.sessions.facts.get(partKey);
    // An outdated session has no known sender, so it does not count as erased just because an origin is.
    if (isErased && (!facts?.isOutdated || facts.erased === 'wholly')) return scopes.map(() => ERASED);
    // An erasure cannot wait for a repair, so it judges by the facts that are still readable.
    if (this.drawsOnDamage(at)) {
      if (!this.asked.isAlone) return scopes.map(() => DAMAGED);
    } else if (this.awaitsUpgrade(at)) return scopes.map(() => UPGRADING);
    const onIdentity = this.ruleOn(identity);
    let next = 0;
    return scopes.map((scope) => {
      let ruling = onIdentity;
      for (let one; (one = places[next++]!) !== END_OF_SCOPE;) ruling = stricter(ruling, this.notable[one]);
      return this.inContext(ruling, scope, partKey);
    });
  }

  private drawsOnDamage(at: number): boolean {
    if (!this.damaged.hasAny) return false;
    const { indexes, entries } = this.subjectList;
    const links = indexes[at]!.scopes.flatMap(({ summarises, copies = [] }) => [
      { message: summarises },
      ...copies,
    ]);
    return this.damaged.includeAny([{ session: entries[at]!.partKey }, ...links]);
  }

  /** The index may have been read before its session was upgraded. Rows that draw on other sessions wait for those too. */
  private awaitsUpgrade(at: number): boolean {
    const { indexes, entries, sessions } = this.subjectList;
    if (isOutdated(indexes[at]!)) return true;
    if (!this.hasOutdated) return false;
    const { partKey } = entries[at]!;
    const facts = sessions.facts.get(partKey);
    return (
      facts?.isOutdated === true ||
      (sessions.timelines.has(partKey) && linksOf(facts?.steps).length > 0) ||
      indexes[at]!.scopes.some(({ summarises, copies }) => summarises !== undefined || copies)
    );
  }

  private inContext(own: Ruling, scope: Scope, partKey: string): Ruling {
    const holds = this.exposures.holdsAt(partKey, scope.agent, scope.step);
    if (scope.unplaced) holds.unshift(this.unplaced);
    let firm = own;
    const take = (taken: Taken): void => {
      firm = stricter(firm, taken.firm);
      holds.push(...taken.holds);
    };
    if (scope.isName && !isPlaced(this.subjectList.sessions.facts.get(partKey))) holds.push(UNKNOWN);
    if (scope.retells) take(this.retold(partKey));
    if (scope.summarises !== undefined) this.summarised(scope.summarises, partKey).forEach(take);
    if (scope.copies) take(this.copied(scope, partKey));
    if (holds.length === 0) return firm;
    const releases = this.subjectList.sessions.facts.get(partKey)?.releases ?? [];
    const isWaived = (cause: string): boolean =>
      releases.some(({ step, causes }) => (scope.step ?? 0) <= step && causes.includes(this.waiverOf(cause)));
    return withHolds(firm, holds, isWaived);
  }

  private retell(key: string): Taken {
    const facts = this.subjectList.sessions.facts.get(key);
    if (facts?.erased === 'wholly' || (facts?.erased && !this.asked.isAlone))
      return { firm: asRetold(LOST), holds: [] };
    const seen = takenFrom(this.asked.isAlone ? [] : this.exposures.ofSession(key).map(asFollowing));
    return {
      firm: stricter(asRetold(this.ruleOn(this.subjectList.wholes.get(key)!)), seen.firm),
      holds: facts?.unplaced ? [this.unplaced, ...seen.holds] : seen.holds,
    };
  }

  private summarised(message: string, partKey: string): Taken[] {
    const { byMessage, facts } = this.subjectList.sessions;
    const { own: keys, others } = drawnByMessage(byMessage.get(message)!, partKey, facts);
    if (keys.length === 0)
      return [...others.map((key) => this.retoldOfOther(key)), { firm: ALLOWED, holds: [UNKNOWN] }];
    // Summarised sessions come from transcripts, so one with no directory is held instead of taking the default.
    const arePlaced = keys.every((key) => isPlaced(facts.get(key)));
    return [...keys.map(this.retold), { firm: ALLOWED, holds: arePlaced ? [] : [this.unplaced] }];
  }

  /** Any sender can claim a message id, so another's session may hold a summary back, but drops it only if erased. */
  private retoldOfOther(key: string): Taken {
    const { firm, holds } = this.retold(key);
    const mayDrop = this.asked.isAlone || isClosed(this.subjectList.sessions.facts.get(key));
    return { firm: firm.class === 'ignore' && !mayDrop ? { ...firm, class: 'local-only' } : firm, holds };
  }

  private copied({ copies = [] }: Scope, partKey: string): Taken {
    const { isAlone } = this.asked;
    // An erasure removes no row because of a group, which is a guess, or because of an earlier erasure.
    const rulings = copies.flatMap((link) =>
      isAlone && link.group !== undefined ? [] : this.exposures.through(link, partKey),
    );
    return takenFrom(isAlone ? rulings.filter(({ cause }) => cause !== ERASED_CAUSE) : rulings);
  }

  private ruleOn(subjects: number[]): Ruling {
    let ruling = ALLOWED;
    for (const one of subjects) ruling = stricter(ruling, this.notable[one]);
    return ruling;
  }
}

/** Retelling something private is a firm ruling. Retelling an unread session is a hold, which can be released. */
function takenFrom(rulings: Ruling[]): Taken {
  return {
    firm: asRetold(strictestRuling(rulings.filter(({ cause }) => cause !== UNKNOWN_CAUSE))),
    holds: rulings.filter(({ cause }) => cause === UNKNOWN_CAUSE),
  };
}
