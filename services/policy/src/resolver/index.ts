export { Resolver } from './resolver';
export { type Machine, ruleKey, type Rules } from './rules/rules';
export { type Sighting, Sightings } from './disk/sightings';
