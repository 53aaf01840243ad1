import { type Laptop, useLaptop } from '../laptop.fixture';

let laptop: Laptop;
useLaptop((fresh) => (laptop = fresh));

it('remarks on a sink that would repeat another, and on no other', async () => {
  await laptop.serve();
  const remark = async (...args) => {
    const { status, stderr } = await laptop.run('sink', 'add', ...args);
    expect(status).toBe(0);
    return stderr;
  };

  expect(await remark('archive', '~/archive')).toBe('');
  expect(await remark('again', '~/archive')).toContain('Sink archive takes the same rows to the same place');
  expect(await remark('tables', '~/archive', '--format', 'parquet')).toBe('');
  expect(await remark('codex', '~/archive', '--source', 'codex')).toBe('');
});
