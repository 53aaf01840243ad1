import { type Cause } from '@weir/shared/contracts/privacy';
import { type Reason, withNote } from '../causes';
import { type DirectoryRules, type RuleMatch } from './directory-rules';
import { resolved, type Spelling } from '../disk/spellings';

export type DefaultApplies = 'everywhere' | 'nowhere' | ((spelling: Spelling) => boolean);

/** Weighs the markers, rules and default of a path's spellings. */
export class DirectoryJudge {
  constructor(
    readonly rules: DirectoryRules,
    readonly fallback: Reason,
    private readonly ignoresMarkers = false,
  ) {}

  /** The reasons that count, markers first. The strictest of them is the path's class. */
  reasons(spellings: Spelling[], defaultApplies: DefaultApplies): Reason[] {
    const reasons: Reason[] = [];
    for (const spelling of spellings) {
      const marker = !this.ignoresMarkers && spelling.place?.marker;
      if (marker && !hasNearerMarker(spelling)) reasons.push(withNote(marker.reason, spelling.note));
    }
    let takesDefault = false;
    for (const spelling of spellings) {
      const rule = this.ruleFor(spelling);
      if (rule) reasons.push(withNote(rule.reason, spelling.note));
      else takesDefault ||= this.takesDefault(spelling, defaultApplies);
    }
    if (takesDefault) reasons.push(this.fallback);
    return reasons;
  }

  /** Every marker and rule at or above the path, whether it counts or not. The nearest come first. */
  covering(spellings: Spelling[]): Reason[] {
    const markers: Reason[] = [];
    for (const { place } of spellings) {
      for (let marker = place?.marker; marker; marker = marker.above) markers.push(marker.reason);
    }
    const rules = spellings.flatMap(({ path }) => this.rules.covering(path).reverse());
    return [...markers, ...rules.filter((rule) => rule.isCurrent).map((rule) => rule.reason)];
  }

  /** Why a spelling's marker is unknown. Undefined if a rule on the path or the unreadable directory settles it. */
  doubt(spelling: Spelling, spellings: Spelling[]): Cause | undefined {
    const doubt = spelling.place?.doubt;
    if (!doubt || hasNearerMarker(spelling) || this.hasRuleFrom(spelling, doubt.depth)) return undefined;
    if (spellings.some((one) => this.hasRuleFrom(one, one.path.names.length))) return undefined;
    return withNote(doubt.cause, spelling.note);
  }

  /** Whether a rule covers the resolved path, or the same path in its main checkout. */
  isRuled(spelling: Spelling): boolean {
    const real = resolved(spelling);
    const { mains = [] } = real;
    return (
      this.ruleFor(real) !== undefined || (mains.length > 0 && mains.every((main) => this.isRuled(main)))
    );
  }

  private ruleFor(spelling: Spelling): RuleMatch | undefined {
    return this.rules.deciding(spelling, this.fallback.class);
  }

  hasRuleFrom(spelling: Spelling, depth: number): boolean {
    const rule = this.ruleFor(spelling);
    return rule !== undefined && rule.depth >= depth;
  }

  /** The default applies only to real paths with no rule. A link, alias or twin with no rule does not trigger it. */
  private takesDefault(spelling: Spelling, applies: DefaultApplies): boolean {
    if (applies === 'nowhere' || spelling.link || spelling.isAlias || spelling.standing === 'twin')
      return false;
    return applies === 'everywhere' || (this.fallback.class !== 'full' && applies(spelling));
  }
}

/** Whether the link's target has a marker at or below the link, which is nearer than any marker above the link. */
function hasNearerMarker({ link }: Spelling): boolean {
  if (!link) return false;
  const { path, place } = resolved(link.leadsTo);
  return place?.marker !== undefined && path.names.length - place.marker.depth <= link.namesAfter;
}
