import { type Sending, SharedAppends } from './shared-appends';

const [acme, other] = ['acme', 'other'].map((name) => ({ id: name, name, partitions: 1 }));

/** Each draft is known by its number of rows. One of 13 has no verdict. */
function appendsOver(commit = async () => {}) {
  const tried: number[][] = [];
  const stored: number[] = [];
  const appends = new SharedAppends(async (_, drafts, { beforeCommit }) => {
    const sizes = drafts.map(({ rows }) => rows);
    tried.push(sizes);
    const tallies = sizes.map((rows) => ({
      ...{ rows, duplicates: 0, ignored: 0, redacted: 0, pending: 0 },
      ...(rows === 13 && { pending: rows, waitsFor: 'No verdict.' }),
    }));
    await beforeCommit!({} as never, tallies);
    stored.push(...sizes);
    await commit();
    return tallies;
  });
  const send = (sizes: number[], more: Partial<Sending> = {}) =>
    appends
      .append({ workspace: acme, drafts: sizes.map((rows) => ({ rows, bytes: rows }) as never), ...more })
      .then(
        ({ rows }) => rows,
        ({ message }) => message,
      );
  return { tried, stored, send };
}

it("stores one workspace's requests together, and gives each its own counts", async () => {
  const { tried, send } = appendsOver();
  const sent = [send([1, 2]), send([]), send([5], { workspace: other }), send([4])];
  expect(await Promise.all(sent)).toEqual([3, 0, 5, 4]);
  expect(tried).toEqual([[1, 2, 4], [5]]);
});

it('stores the others once and in order when some are refused', async () => {
  const { stored, send } = appendsOver();
  const beforeCommit = () => Promise.reject(new Error('Key taken.'));
  const sent = [send([1]), send([2, 13]), send([3], { beforeCommit }), send([4])];
  expect(await Promise.all(sent)).toEqual([1, 'No verdict. Nothing was stored.', 'Key taken.', 4]);
  expect(stored).toEqual([1, 4]);
});

it('does not try again when the commit may have gone through', async () => {
  const { stored, send } = appendsOver(() => Promise.reject(new Error('Connection lost.')));
  expect(await Promise.all([send([1]), send([2])])).toEqual(['Connection lost.', 'Connection lost.']);
  expect(stored).toEqual([1, 2]);
});
