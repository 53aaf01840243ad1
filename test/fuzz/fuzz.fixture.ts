import { rmSync } from 'node:fs';
import { Random } from '../../bench/corpus/random';
import { scratchDirectory } from '../support/directory';

export { Random };

export const SEED = Number(process.env.WEIR_TEST_SEED ?? 1);
/** How many times the usual number of cases to run. */
const SCALE = Number(process.env.WEIR_TEST_SCALE ?? 1);
const HANG_MS = 180_000;

/**
 * A test that tries `cases` inputs, each from a seed of its own. A failure quotes whatever was last given to
 * `show`, and the seed that starts with that case.
 */
export function fuzz(
  name: string,
  cases: number,
  attempt: (random: Random, show: (input: string | Buffer) => void) => unknown,
) {
  const count = Math.ceil(cases * SCALE);
  const run = async () => {
    for (let seed = SEED; seed < SEED + count; seed++) {
      let input: string | Buffer = '';
      try {
        await attempt(new Random(seed), (shown) => (input = shown));
      } catch (error) {
        const quoted = input.toString().replace(/(.{1,5}?)\1{40,}/g, '$1$1$1…');
        throw new Error(`WEIR_TEST_SEED=${seed} fails on:\n${quoted.slice(0, 8000)}`, { cause: error });
      }
    }
  };
  it(`${name} (${count} cases)`, run, HANG_MS * Math.max(1, SCALE));
}

/** A folder that lasts as long as the spec file. */
export function scratchFolder() {
  const folder = scratchDirectory();
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
