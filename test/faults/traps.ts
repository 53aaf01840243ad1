import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually } from '../support';

/** The environment of a Weir whose deliveries can be held. */
export const TRAPPED = { NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'traps.preload.js'))}` };

/** For a Weir whose processes are killed: the others wait less for the dead one. */
export const SHORT_WAITS = { WEIR_TEST_LEASE_MS: '2400', WEIR_TEST_QUESTION_TIMEOUT_MS: '3000' };

/** Holds deliveries to a directory: before the object appears, or between that and its receipt. */
export function holdDeliveries(target: string, moment: 'writing' | 'published') {
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(`${target}.hold-${moment}`, '');
  return {
    reached: () => eventually(() => readFileSync(`${target}.held`)),
    release: () => rmSync(`${target}.hold-${moment}`),
  };
}
