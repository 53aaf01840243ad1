import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isInstalled } from './install';
import { root } from './paths';

const COPIED = ['package.json', 'tsconfig.base.json', '.swcrc', 'tools/run', 'tools/build'];
const clone = realpathSync(mkdtempSync(join(tmpdir(), 'weir-run-')));

function write(file, text) {
  mkdirSync(dirname(join(clone, file)), { recursive: true });
  writeFileSync(join(clone, file), text);
}

const writeServer = (name) =>
  write('apps/server/src/index.ts', `export class ${name} {}\nexport const databaseTemplates = () => [];`);

const start = (...args) =>
  spawnSync('npm', ['start', '--silent', '--', ...args], { cwd: join(clone, 'apps'), encoding: 'utf8' });

// The real scripts, around a stand-in for the product.
beforeAll(() => {
  for (const path of [...COPIED, 'libs/client'])
    cpSync(join(root, path), join(clone, path), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(clone, 'node_modules'));
  // With nothing locked, nothing is ever installed through that link.
  write('package-lock.json', '{ "packages": {} }');
  write('services/capture/src/intake/files/import-worker.ts', '');
  write('apps/console/index.html', '<title>Weir</title>');
  write('tools/demo/main.ts', 'console.log(__dirname);');
  writeServer('First1');
  write(
    'apps/cli/src/main.ts',
    `const [command, ...args] = process.argv.slice(2);
    if (command === 'echo') console.log(JSON.stringify({ args, cwd: process.cwd() })), (process.exitCode = 2);
    if (command === 'serve') import('@weir/server').then((server) => console.log(Object.values(server)[0].name));
    if (command === 'wait') {
      process.on('SIGTERM', () => process.exit(7));
      setTimeout(() => {}, 60_000);
      console.log('waiting');
    }`,
  );
});
afterAll(() => rmSync(clone, { recursive: true }));

test("runs weir with the user's arguments, directory, standard output and exit status", () => {
  const { stdout, status } = start('echo', 'two words', '--json');

  expect(JSON.parse(stdout)).toEqual({ args: ['two words', '--json'], cwd: join(clone, 'apps') });
  expect(status).toBe(2);
});

test('passes a signal on', async () => {
  const npm = spawn('npm', ['start', '--silent', '--', 'wait'], { cwd: clone });
  await once(npm.stdout, 'data');
  npm.kill('SIGTERM');

  expect(await once(npm, 'exit')).toEqual([7, null]);
});

test('builds again only when a source has changed, and keeps class names', () => {
  start('serve');
  expect(start('serve')).toMatchObject({ stdout: 'First1\n', stderr: '' });

  writeServer('Later2');
  expect(start('serve').stdout).toBe('Later2\n');
  expect(execFileSync(join(clone, 'dist/weir.js'), ['serve'], { encoding: 'utf8' })).toBe('Later2\n');
});

test('runs the demonstration when there are no arguments', () => {
  expect(start().stdout).toBe(`${join(clone, 'tools/demo')}\n`);
});

test('installs only when a locked package is missing or differs', () => {
  const lock = (file, packages) => write(`other/${file}`, JSON.stringify({ packages }));
  lock('package-lock.json', { '': {}, a: { version: '1' }, b: { version: '1', optional: true } });
  expect(isInstalled(join(clone, 'other'))).toBe(false);

  lock('node_modules/.package-lock.json', { a: { version: '2' } });
  expect(isInstalled(join(clone, 'other'))).toBe(false);

  lock('node_modules/.package-lock.json', { a: { version: '1' }, extra: { version: '1' } });
  expect(isInstalled(join(clone, 'other'))).toBe(true);
});
