import { cutRows, openBody } from '@weir/shared/store/segments';
import fc from 'fast-check';
import { DraftBuilder } from '../../rows/drafts/draft-builder';
import { cutSegment } from './cut-segment';

const CWDS = ['/zero', '/one', '/two'];
const row = fc.record({
  id: fc.oneof(fc.string({ unit: 'binary' }), fc.constant('a","paths":')),
  cwd: fc.constantFrom(...CWDS),
});

it('takes out the rows of some scopes and every trace of them, and leaves the others in their places', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(row, { minLength: 1 }), fc.subarray(CWDS), async (rows, erased) => {
      const builder = new DraftBuilder('ada');
      const shared = { source: 'test', session: 's', machine: null, time: null, type: null, paths: [] };
      for (const { id, cwd } of rows)
        builder.add({ ...shared, id, key: id, data: Buffer.from('1'), scope: { cwd }, isRedacted: false });
      const [{ index, key, body, bytes }] = await builder.take();
      const lines = await openBody(key, body, bytes);
      const goes = (scope: number) => erased.includes(index.scopes[scope].cwd!);

      const cut = cutSegment(index, lines, goes);
      expect(cut.ids).toEqual(rows.filter(({ cwd }) => erased.includes(cwd)).map(({ id }) => id));
      expect(erased.filter((cwd) => JSON.stringify(cut.index).includes(cwd))).toEqual([]);
      for (const place of index.scopes.keys()) {
        const before = cutRows(lines, index, (scope) => scope === place && !goes(scope));
        const after = cutRows(cut.lines, cut.index, (scope) => scope === place);
        expect(Buffer.concat(after).toString()).toBe(Buffer.concat(before).toString());
      }
    }),
    { seed: 12 },
  );
});
