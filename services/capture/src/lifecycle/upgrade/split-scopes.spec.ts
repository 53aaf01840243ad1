import { placesHeld, type Scope, type SegmentIndex } from '@weir/shared/store/segments';
import fc from 'fast-check';
import { addToRuns, scopeOfRows } from '../../rows/drafts/draft';
import { type RowScopes, splitScopes } from './split-scopes';

const PLACES = [0, 1, 2, 3];
const place = fc.constantFrom(...PLACES);

it('gives each row the scope that was found for it, and lets no place ever name other rows', () => {
  // For each row, its scope at first and after each of two upgrades.
  fc.assert(
    fc.property(fc.array(fc.tuple(place, place, place), { minLength: 1 }), (rows) => {
      let index = {
        scopes: PLACES.map((): Scope => ({ cwd: '/first' })),
        runs: [],
      } as unknown as SegmentIndex;
      for (const [first] of rows) addToRuns(index.runs, first, 1);
      const records = [scopeOfRows(index)];

      for (const upgrade of [1, 2]) {
        const found = PLACES.map((at): Scope => ({ cwd: `/${upgrade}/${at}` }));
        const placements = records.at(-1)!.map((stored, row): RowScopes => [stored, rows[row][upgrade], 1]);
        index = { ...index, ...splitScopes(index.scopes, found, placements) };
        const now = scopeOfRows(index);
        records.push(now);

        expect(now.map((at) => index.scopes[at].cwd)).toEqual(
          rows.map((row) => `/${upgrade}/${row[upgrade]}`),
        );
        for (const record of records) {
          for (const named of new Set(record))
            expect(now.map((at) => placesHeld(index, at).includes(named))).toEqual(
              record.map((at) => at === named),
            );
        }
      }
    }),
    { seed: 12 },
  );
});
