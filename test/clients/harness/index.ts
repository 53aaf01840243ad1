export { CLIENTS } from './clients';
export type { Client } from './clients/client';
export { play } from './play';
export { LAST_RESULT, type Played, type Script, type Step, type Turn } from './script';
