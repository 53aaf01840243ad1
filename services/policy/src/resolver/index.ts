export { Resolver } from './resolver';
export { type Machine, ruleKey, type Rules } from './rules';
export { type Sighting, Sightings } from './sightings';
