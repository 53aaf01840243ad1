export { Resolver } from './resolver';
export { type LocalMachine, ruleKey, type Rules } from './rules/rules';
export { type Sighting, Sightings } from './disk/sightings';
