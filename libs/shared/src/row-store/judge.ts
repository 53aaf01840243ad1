import { Injectable } from '@nestjs/common';
import { PolicyQuestions, type Subject, type VerdictsQuestion } from '../privacy';
import type { SegmentIndex } from '../segments';
import { askVerdicts } from './ask-verdicts';
import { END_OF_SCOPE, isPlaced } from './docket';
import { Dockets, type Unsaved } from './dockets';
import { ALLOWED, type Ruling, rulingOn, stricter, strictest } from './ruling';

export interface JudgeOptions {
  /** Rulings say whether the rows stay within these directories. */
  within?: string[];
  /** Rulings are `ignore` just for the rows that an erasure of this covers. */
  alone?: VerdictsQuestion['alone'];
  unsaved?: Unsaved;
  /** These indexes are a page of the catalog. What they are about is kept with it. */
  isRepeated?: boolean;
}

export interface Judgement {
  /** Of the rules behind the rulings. */
  version: number;
  /** For each index, one for each of its scopes. */
  rulings: Ruling[][];
  /** For each index, the sessions that its own descends from. */
  origins: string[][];
}

const LOST: Ruling = { class: 'ignore' };
const ERASED: Ruling = { class: 'ignore', reason: 'session-rule', isErased: true };

/**
 * Gives rows their class, for capture, export, preview and query alike: it gathers everything they are
 * about, asks the policy service once for each distinct subject, and takes the strictest answer.
 */
@Injectable()
export class Judge {
  constructor(
    private readonly dockets: Dockets,
    private readonly policy: PolicyQuestions,
  ) {}

  async judge(workspaceId: string, indexes: SegmentIndex[], options: JudgeOptions = {}): Promise<Judgement> {
    const { sessions, subjects, numbers, entries, wholes } =
      options.isRepeated && indexes.length > 0
        ? await this.dockets.kept(workspaceId, indexes)
        : await this.dockets.fresh(workspaceId, indexes, options.unsaved);
    const { version, verdicts } = await askVerdicts(
      this.policy,
      workspaceId,
      subjects,
      options.within,
      options.alone,
    );

    const notable = new Array<Ruling | undefined>(numbers.size).fill(undefined);
    for (const [subject, verdict] of verdicts) notable[numbers.get(subject)!] = rulingOn(subject, verdict);
    const ruleOn = (some: number[]): Ruling => {
      let ruling = ALLOWED;
      for (const one of some) ruling = stricter(ruling, notable[one]);
      return ruling;
    };
    const unplaced: Ruling = { class: 'local-only', reason: 'no-directory', outside: options.within && true };
    const retellings = new Map<string, Ruling>();
    for (const [key, about] of wholes) {
      const facts = sessions.facts.get(key);
      const hasLost = facts?.erased === 'wholly' || (facts?.erased && !options.alone);
      const whole = hasLost ? LOST : stricter(ruleOn(about), facts?.unplaced && unplaced);
      retellings.set(key, asRetold(whole));
    }
    const summaryOf = (message: string): Ruling[] => {
      const keys = [...sessions.byMessage.get(message)!];
      if (keys.length === 0) return [{ class: 'local-only', reason: 'unknown-session' }];
      // These sessions come from transcripts, where one that names no directory does not take the default.
      const arePlaced = keys.every((key) => isPlaced(sessions.facts.get(key)));
      return [...keys.map((key) => retellings.get(key)!), ...(arePlaced ? [] : [asRetold(unplaced)])];
    };
    const rulings = indexes.map((index, at) => {
      const { sessionKey, isErased, identity, places } = entries[at]!;
      if (isErased) return index.scopes.map(() => ERASED);
      const onIdentity = ruleOn(identity);
      const ownSession = retellings.get(sessionKey);
      let next = 0;
      return index.scopes.map((scope) => {
        let ruling = onIdentity;
        for (let one; (one = places[next++]!) !== END_OF_SCOPE;) ruling = stricter(ruling, notable[one]);
        if (scope.unplaced) ruling = stricter(ruling, unplaced);
        if (scope.retells) ruling = stricter(ruling, ownSession);
        return scope.summarises === undefined ? ruling : strictest([ruling, ...summaryOf(scope.summarises)]);
      });
    });
    return { version, rulings, origins: entries.map(({ origins }) => origins) };
  }

  /** Tells whether a cwd of these indexes is at or under `directory`, in any spelling. With none, all are. */
  async inDirectory(
    workspaceId: string,
    indexes: SegmentIndex[],
    directory: string | undefined,
  ): Promise<(cwd: string | null) => boolean> {
    if (directory === undefined) return () => true;
    const cwds = new Set<string>();
    for (const { scopes } of indexes) for (const { cwd } of scopes) if (cwd !== null) cwds.add(cwd);
    const subjects = [...cwds].map((cwd): Subject => `cwd:${cwd}`);
    const { verdicts } = await askVerdicts(this.policy, workspaceId, subjects, [directory]);
    const inside = new Set<string | null>([...cwds].filter((cwd) => !verdicts.get(`cwd:${cwd}`)?.outside));
    return (cwd) => inside.has(cwd);
  }
}

function asRetold(ruling: Ruling): Ruling {
  return ruling.class === 'full' ? ruling : { ...ruling, reason: 'retells-session' };
}
