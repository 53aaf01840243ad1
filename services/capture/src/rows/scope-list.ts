import type { Scope } from '@weir/shared/segments';
import type { Row } from './row';

/** Gives each of a draft's rows its place among the draft's scopes. */
export class ScopeList {
  /** By the directory of a scope that is nothing more, and by the JSON of any other. */
  private readonly places = { plain: new Map<string, number>(), other: new Map<string, number>() };

  constructor(private readonly scopes: Scope[]) {}

  placeOf({ scope }: Row): number {
    const isPlain = scope.cwd !== null && !scope.paths && !scope.retells && scope.summarises === undefined;
    const places = isPlain ? this.places.plain : this.places.other;
    const name = isPlain ? scope.cwd! : JSON.stringify(scope);
    let place = places.get(name);
    if (place === undefined) {
      place = this.scopes.push(scope) - 1;
      places.set(name, place);
    }
    return place;
  }
}
