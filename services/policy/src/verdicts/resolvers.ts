import { Injectable } from '@nestjs/common';
import { Settings } from '@weir/shared/platform/settings';
import { Resolver, type Rules } from '../resolver';
import { SightingStore } from './sighting-store';

/** Makes a resolver for one question, so that nothing it has read outlives that question. */
@Injectable()
export class Resolvers {
  constructor(
    private readonly settings: Settings,
    private readonly sightings: SightingStore,
  ) {}

  async with<Result>(
    workspaceId: string,
    rules: Rules,
    use: (resolver: Resolver) => Result,
    within?: string[],
  ): Promise<Result> {
    const { machine } = this.settings;
    if (!machine) return use(new Resolver(rules, undefined, within));
    return this.sightings.with(workspaceId, (sightings) =>
      use(new Resolver(rules, { ...machine, sightings }, within)),
    );
  }
}
