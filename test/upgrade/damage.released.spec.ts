import { claudeAgent, codexThread } from '../privacy/conversation.fixture';
import { drop, flip, wipe } from '../damage/parts.fixture';
import { marksIn, OldHome } from './old-home.fixture';

const HARMS = {
  'flipped-key': flip('segments', 'wrapped_key', 'flipped-key'),
  'flipped-index': flip('segments', 'sealed_index', 'flipped-index'),
  'flipped-facts': flip('sessions', 'sealed_facts', 'flipped-facts'),
  'wiped-key': wipe('segments', 'wrapped_key', 'wiped-key'),
  'wiped-index': wipe('segments', 'sealed_index', 'wiped-index'),
  'wiped-facts': wipe('sessions', 'sealed_facts', 'wiped-facts'),
  'dropped-facts': drop('sessions', 'dropped-facts'),
  'erased-index': wipe('segments', 'sealed_index', 'erased-index'),
  'erased-facts': wipe('sessions', 'sealed_facts', 'erased-facts'),
};

describe('a home that was damaged before its upgrade', () => {
  const home = new OldHome();
  const { shop, diary } = home;
  const [parent, child] = [codexThread(shop), codexThread(shop)];
  const faults = async () =>
    JSON.parse((await home.run('doctor', '--json')).stdout).faults.map(
      ({ code, session }) => `${code} ${session}`,
    );

  beforeAll(async () => {
    await home.old.json('policy', 'set', diary, 'local-only');
    for (const name of ['whole', ...Object.keys(HARMS)]) {
      const agent = claudeAgent(shop, name);
      const read = agent.read(`${diary}/a`, `STAYS-${name}-read`);
      home.claude(`${name}.jsonl`, [agent.prompt(`SHIPS-${name}`), ...read, agent.say(`STAYS-${name}`)]);
    }
    const lead = claudeAgent(shop);
    const task = lead.delegate('Look.');
    home.claude(task.file, [task.child.prompt('Look.'), task.child.say('Seen.')]);
    home.claude(`${lead.id}.jsonl`, [task.call, task.report('SHIPS-lead')]);
    home.codex(child.id, [...child.start(), ...child.run(`cat ${diary}/a`, 'STAYS-child')]);
    const report = JSON.stringify({ status: { [child.id]: { completed: 'STAYS-report' } } });
    home.codex(parent.id, [
      ...parent.start(),
      parent.prompt('SHIPS-parent'),
      ...parent.use({ name: 'wait_agent', arguments: JSON.stringify({ targets: [child.id] }) }, report),
    ]);
    const fork = { source: 'app', session: 'fork', cwd: shop, origins: ['whole'], data: 'STAYS-fork' };
    const rows = home.write('rows.jsonl', `${JSON.stringify(fork)}\n`);
    await home.old.json('import', rows, home.path('.claude'), home.path('.codex'));
    await home.old.json('sink', 'add', 'archive', home.path('archive'), '--paused');
    await home.alter(
      "SELECT set_config('weir.workspace', id::text, false) FROM tenancy.workspaces",
      ...Object.values(HARMS),
      flip('segments', 'body', child.id),
      wipe('sessions', 'sealed_facts', 'fork'),
    );
    // One process throughout, because each start upgrades.
    await home.serve();
  });
  afterAll(() => home.dispose());

  it('names each damaged session, and shows and sends the others', async () => {
    const named = Object.keys(HARMS).map((name) => `damaged-${name.split('-')[1]} ${name}`);
    expect(await faults()).toEqual(
      expect.arrayContaining([...named, `damaged-body ${child.id}`, 'damaged-facts fork']),
    );
    await home.json('sink', 'resume', 'archive');
    expect(await home.run('export')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('weir doctor'),
    });
    expect(home.marks('archive')).toEqual(['SHIPS-lead', 'SHIPS-whole']);
    expect(marksIn([(await home.run('rows')).stdout])).toEqual(['SHIPS-lead', 'SHIPS-whole']);
  });

  it('erases a damaged session', async () => {
    for (const name of ['erased-index', 'erased-facts'])
      expect(await home.json('erase', '--session', name, '--yes')).toMatchObject({ erased: { rows: 4 } });
  });

  it('upgrades the rest as they are repaired, and sends no private row', async () => {
    await home.run('doctor', '--repair');
    expect(await home.json('doctor', '--discard', '--yes')).toMatchObject({ faults: [] });
    await home.json('export');
    expect(home.marks('archive')).toEqual(
      ['flipped-facts', 'flipped-index', 'flipped-key', 'lead', 'parent', 'whole'].map(
        (name) => `SHIPS-${name}`,
      ),
    );
    const stored = marksIn([(await home.run('rows', '--include-local-only')).stdout]);
    expect(stored).toEqual(
      expect.arrayContaining(['SHIPS-wiped-facts', 'SHIPS-dropped-facts', 'STAYS-fork']),
    );
    expect(stored.join()).not.toContain('erased');
  });
});
