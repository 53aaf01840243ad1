import fc from 'fast-check';
import { Uncommitted } from './uncommitted';

it('commits exactly the longest prefix that is done, however seqs repeat or are ordered', () => {
  const steps = fc.array(fc.record({ isCommit: fc.boolean(), seq: fc.nat(8) }), { size: 'medium' });
  fc.assert(
    fc.property(steps, (history) => {
      const uncommitted = new Uncommitted();
      const seqs = [];
      let committed = 0;
      for (const { isCommit, seq } of history) {
        if (!isCommit) {
          uncommitted.add(seqs.push(seq) - 1, seq);
          continue;
        }
        const before = committed;
        while (seqs[committed] <= seq) committed++;
        expect(uncommitted.finish(seq)).toBe(committed > before ? committed : undefined);
      }
    }),
    { seed: 1 },
  );
});

it('drops the offsets of a topic that has been replaced', () => {
  const uncommitted = new Uncommitted();
  uncommitted.add(40, 1);
  uncommitted.add(0, 2);
  expect([uncommitted.finish(1), uncommitted.finish(2)]).toEqual([undefined, 1]);
});
