export { check, type Verdict } from './check';
export type * from './history';
