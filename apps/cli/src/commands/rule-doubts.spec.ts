import { type Laptop, useLaptop } from '../laptop.fixture';

let laptop: Laptop;
useLaptop((fresh) => (laptop = fresh));

it('remarks on a rule that will not do what it seems to, and on no other', async () => {
  laptop.write('diary/.hypignore', 'local-only');
  await laptop.serve();
  const remark = async (...args) => {
    const { status, stderr } = await laptop.run('policy', 'set', ...args);
    expect(status).toBe(0);
    return stderr;
  };

  expect(await remark('~/dairy', 'ignore')).toContain('does not exist here');
  expect(await remark('~/dairy/2026', 'ignore')).toContain('does not exist here');
  expect(await remark('/home/elsewhere/diary', 'ignore')).toBe('');
  expect(await remark('C:\\Users\\Ada\\Taxes', 'ignore')).toBe('');
  expect(await remark('~/diar*', 'ignore')).toContain('no wildcards');
  expect(await remark('~/diary', 'full')).toContain('is still local-only');
  expect(await remark('--source', 'claude', 'ignore')).toContain('claude-code');
  expect(await remark('--source', 'codex', 'full')).toContain('can only tighten');
  expect(await remark('--session', 'ef958aa1', 'ignore')).toContain('start of an id');
  expect(await remark('~/diary', 'local-only')).toBe('');
  expect(await remark('--source', 'codex', 'local-only')).toBe('');
});
