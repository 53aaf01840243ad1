import { memberBytes, membersOf } from '../../rows/lines/member-bytes';
import type { Json } from '../model/commands';

export interface ImportedEpisode {
  id: string;
  hasReward: boolean;
  opening: Json;
  outcome: Json | null;
}

export interface ImportedErrors {
  errored: number;
  /** Some trial has several rewards, of which Weir chooses none. */
  hasUnchosen: boolean;
}

/**
 * The trials of an imported run that got no reward. An episode and those that continue it are one trial, and a
 * trajectory outside any trial was never to be graded. `episodes` are in order.
 */
export function errorsAmong(episodes: ImportedEpisode[]): ImportedErrors {
  const firsts = new Map<string, string>();
  const ungraded = new Set<string>();
  let hasUnchosen = false;
  for (const { id, hasReward, opening, outcome } of episodes) {
    const metadata = memberBytes(opening, 'metadata');
    if (!metadata || !memberBytes(metadata, 'trial')) continue;
    const continues = memberBytes(metadata, 'continues');
    const earlier = continues && (JSON.parse(continues.toString()) as { episode: string }).episode;
    const first = earlier === undefined ? id : (firsts.get(earlier) ?? earlier);
    firsts.set(id, first);
    const rewards = outcome && memberBytes(outcome, 'rewards');
    const hasSeveral = !hasReward && !!rewards && membersOf(rewards).size > 1;
    hasUnchosen ||= hasSeveral;
    if (hasReward || hasSeveral) ungraded.delete(first);
    else if (first === id) ungraded.add(id);
  }
  return { errored: ungraded.size, hasUnchosen };
}
