import type { Subject } from '@weir/shared/contracts/privacy';
import { scrubSteps } from './scrub-steps';

it('marks the read of an erased path, although a row that came during the erasure names it again', () => {
  const page: Subject = 'touched:/diary/page';
  const survivors = new Set<Subject>(['cwd:/shop', page]);
  const judged = { erased: new Set([page]), private: new Set<Subject>() };
  expect(scrubSteps([{ cwd: '/shop', shown: [page] }], survivors, judged)).toEqual([
    { cwd: '/shop', shown: [], erasedShown: true },
  ]);
});
