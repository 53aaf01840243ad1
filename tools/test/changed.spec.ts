import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDirectory } from '../../test/support/directory';
import { affectedSpecs, changedFiles } from './changed';
import { importersOf } from './jest';

const UNIT = 'services/vault/src/seal.spec.ts';
const PROMISES = 'test/promises/promises.spec.ts';
const VAULT = 'test/vault/vault.cluster.spec.ts';
const LINKS = 'tools/docs/links.spec.ts';
const SPECS = [
  UNIT,
  PROMISES,
  'test/promises/promises.cluster.spec.ts',
  VAULT,
  'test/sinks/webhook.spec.ts',
  LINKS,
];

test.each([
  ['services/vault/src/seal.ts', [UNIT], [UNIT, PROMISES, VAULT]],
  ['libs/shared/src/clock.ts', [], [PROMISES]],
  [UNIT, [UNIT], [UNIT]],
  ['test/vault/slow.preload.js', [], [VAULT]],
  ['docs/guides/install.md', [], [LINKS]],
  ['package-lock.json', [], SPECS],
  ['.gitignore', [], []],
])('chooses the specs for a change to %s', (file, importers, chosen) => {
  expect(affectedSpecs(SPECS, [file], importers)).toEqual(chosen);
});

test('follows imports through other files, and passes over a file that is gone', () => {
  const importers = importersOf(['tools/run/paths.js', 'tools/gone.ts'], process.env);

  expect(importers).toContain('test/package/upgrade.spec.ts');
  expect(importers).not.toContain('libs/shared/src/tenancy/quotas/bucket.spec.ts');
});

test("finds what is committed, edited, removed or new on a branch, and not main's later work", () => {
  const repository = scratchDirectory();
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: repository,
      stdio: 'pipe',
    });
  const write = (...names: string[]) =>
    names.forEach((name) => writeFileSync(join(repository, name), name, { flag: 'a' }));
  const commit = (...names: string[]) => {
    write(...names);
    git('add', '--all');
    git('commit', '--message=Change');
  };
  try {
    git('init', '--initial-branch=main');
    commit('kept', 'edited', 'removed');
    git('branch', 'work');
    commit('later');
    git('switch', 'work');
    commit('committed');
    write('edited', 'nëw file');
    rmSync(join(repository, 'removed'));

    expect(changedFiles(repository)).toEqual(['committed', 'edited', 'removed', 'nëw file']);
  } finally {
    rmSync(repository, { recursive: true });
  }
});
