import { type Laptop, useLaptop } from '../laptop.fixture';

let laptop: Laptop;
useLaptop((fresh) => (laptop = fresh));

it('says when an erasure found nothing, and only then', async () => {
  const rows = laptop.write('rows.jsonl', '{"source":"notes","session":"diary","cwd":"/work","data":{}}\n');
  await laptop.serve();
  await laptop.run('import', rows);

  expect(await laptop.run('erase', '--session', 'dairy', '--yes')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Nothing was found of the session dairy'),
  });
  expect(await laptop.run('erase', '--session', 'diary', '--yes')).toMatchObject({ status: 0, stderr: '' });
});
