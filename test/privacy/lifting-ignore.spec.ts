import { Laptop } from '../support';

const laptop = new Laptop();
afterAll(() => laptop.dispose());

it('points to a rescan whenever ignore is lifted, and only then', async () => {
  const { api } = await laptop.serve();
  const ignore = (kind, target) => api.call('PUT', '/v1/policy/rules', { kind, target, class: 'ignore' });
  const hints = async (...args) =>
    (await laptop.run('policy', ...args)).stderr.match(/import --rescan|sink backfill/g);
  await Promise.all([ignore('directory', '/a'), ignore('directory', '/a/b'), ignore('source', 'codex')]);

  expect(await hints('unset', '/a/b')).toBeNull();
  expect(await hints('set', '/a', 'local-only')).toEqual(['import --rescan']);
  expect(await hints('unset', '/a')).toEqual(['sink backfill']);
  expect(await hints('unset', '--source', 'codex')).toEqual(['import --rescan', 'sink backfill']);
  expect(await hints('default', 'ignore')).toBeNull();
  expect(await hints('default', 'local-only')).toEqual(['import --rescan']);
});
