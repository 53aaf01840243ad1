import { randomBytes } from 'node:crypto';
import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Closers } from '../../apps/server/src/closers';
import { openEmbeddedDatabase } from '../../apps/server/src/databases';
import { Command, Embedded, filesUnder } from '../support';
import { describeCanary } from './canary.contract';
import { describeCredentials } from './credentials.contract';
import { describeProxy } from './proxy.contract';
import { describeSinkCredentials } from './sinks.contract';
import { ALLOW_LOOPBACK, OTHER_SECRET, SECRET, useDesk, type VaultMode } from './vault.fixture';

let embedded: Embedded;
beforeAll(async () => void (embedded = await Embedded.start(ALLOW_LOOPBACK)));
afterAll(() => embedded?.stop());

async function whileStopped<T>(work: () => Promise<T> | T) {
  await embedded.kill();
  try {
    return await work();
  } finally {
    await embedded.restart();
  }
}

const mode: VaultMode = {
  get deployment() {
    return embedded;
  },
  sql: (statement) =>
    whileStopped(async () => {
      const closers = new Closers();
      const { dataSource } = await openEmbeddedDatabase(embedded.laptop.weirHome, closers);
      return dataSource.query(statement).finally(() => closers.close());
    }),
  stored: async () => [
    ...filesUnder(embedded.dir).map((file) => readFileSync(file)),
    ...embedded.laptop['servers'].map(({ output }) => Buffer.from(output.stdout + output.stderr)),
  ],
};

describeCredentials(mode);
describeProxy(mode);
describeSinkCredentials(mode);

describe("a home's vault key", () => {
  const desk = useDesk(mode);
  const keyFile = () => join(embedded.laptop.weirHome, 'vault.key');
  const keys = () => readFileSync(keyFile(), 'utf8').trim().split('\n');
  const newKey = () => randomBytes(32).toString('base64');
  const restartWith = (...lines: string[]) => whileStopped(() => writeFileSync(keyFile(), lines.join('\n')));
  const rewrap = () => embedded.operator.call('POST', '/v1/vault/rewrap');

  it('changes with one command, while credentials are used and added', async () => {
    await desk.add();
    const before = keys();
    const names = ['model'];
    let isDone = false;
    const rewrapped = Promise.all([embedded.laptop.json('vault', 'rewrap'), rewrap()]).finally(
      () => (isDone = true),
    );
    while (!isDone) {
      const [used, added] = await Promise.all([desk.use(), desk.add({ name: `n${names.length}` })]);
      expect(used.status).toBe(200);
      names.push(added.name);
    }
    expect((await rewrapped)[0]).toMatchObject({ failed: [], spareKeys: [] });
    expect([keys().length, keys().includes(before[0]), statSync(keyFile()).mode & 0o777]).toEqual([
      1,
      false,
      0o600,
    ]);
    await whileStopped(() => undefined);
    for (const name of names) expect((await desk.use(name)).status).toBe(200);
  });

  it('finishes a rewrap that a crash cut short', async () => {
    await desk.add();
    await restartWith(newKey(), ...keys());
    await desk.add({ name: 'later' });
    expect([(await desk.use()).status, (await rewrap()).failed, keys().length]).toEqual([200, [], 1]);
    expect([(await desk.use()).status, (await desk.use('later')).status]).toEqual([200, 200]);
  });

  it('says when it is the wrong one, and takes the secret again', async () => {
    await desk.add();
    await restartWith(newKey());
    const detail = expect.stringContaining('Restore that key');
    expect((await desk.use()).body).toMatchObject({ code: 'wrong-vault-key', detail });
    expect((await rewrap()).failed).toContainEqual({
      workspace: desk.name,
      credential: 'model',
      reason: detail,
    });
    expect((await desk.rotate({ secret: SECRET })).body.code).toBe('wrong-vault-key');
    await desk.rotate({ secret: OTHER_SECRET, origin: desk.origin.url });
    expect((await desk.use()).status).toBe(200);
  });

  it('must be there, and differ from the data key', () =>
    whileStopped(async () => {
      const { env, weirHome, cwd } = embedded.laptop;
      const WEIR_VAULT_KEY = readFileSync(join(weirHome, 'data.key'), 'utf8');
      expect((await new Command({ ...env, WEIR_VAULT_KEY }, cwd).run('status')).stderr).toContain(
        'must differ',
      );
      renameSync(keyFile(), `${keyFile()}.away`);
      const { stderr } = await embedded.laptop.run('status');
      renameSync(`${keyFile()}.away`, keyFile());
      expect(stderr).toContain('vault.key is missing');
    }));
});

describeCanary(mode);
