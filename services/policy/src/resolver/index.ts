export { Resolver } from './resolver';
export type { Machine, Rules } from './rules';
export { type Sighting, Sightings } from './sightings';
