import { type Laptop, useLaptop } from '../laptop.fixture';

let laptop: Laptop;
useLaptop((fresh) => (laptop = fresh));

it('says when an erasure found nothing, and what it cannot reach or tell', async () => {
  const rows = laptop.write('rows.jsonl', '{"source":"notes","session":"diary","cwd":"/work","data":{}}\n');
  await laptop.serve();
  await laptop.run('import', rows);

  expect(await laptop.run('erase', '--session', 'dairy', '--yes')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Nothing was found of the session dairy'),
  });
  expect(await laptop.run('erase', '--session', 'diary', '--yes')).toMatchObject({ status: 0, stderr: '' });

  const [{ actor }] = await laptop.json('audit', '--type', 'erasure-begun');
  expect((await laptop.run('erase', '--actor', actor, '--dry-run')).stdout).toContain(
    "The operator's token stays",
  );

  await laptop.json('workspace', 'erase', 'default', '--yes');
  const { stdout } = await laptop.run('erase', '--session', 'diary', '--dry-run');
  expect(stdout).toContain('cannot tell what was delivered before the workspace was erased');
  expect(stdout).not.toContain('No sink');
});
