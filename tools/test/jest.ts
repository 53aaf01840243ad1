import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { root } from '../run/paths';
import type { JestResults } from './test-run';

/** PGlite loads parts of itself with `import()`, which Jest allows only under this flag. */
const JEST = [
  '--experimental-vm-modules',
  '--disable-warning=ExperimentalWarning',
  join(root, 'node_modules/jest/bin/jest.js'),
];

/** Jest runs in the repository's root, so paths that the user gave are restated from there. */
export function fromRoot(args: string[], userDirectory: string): string[] {
  return args.map((arg) => {
    const path = resolve(userDirectory, arg);
    return userDirectory !== root && existsSync(path) ? relative(root, path) || '.' : arg;
  });
}

export function listSpecs(args: string[], env: NodeJS.ProcessEnv): string[] {
  // The real run reports a wrong argument.
  const { stdout } = spawnSync(process.execPath, [...JEST, ...args, '--listTests', '--json=false'], {
    env,
    encoding: 'utf8',
  });
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((spec) => relative(root, spec).replaceAll(sep, '/'));
}

/** The specs that import any of these files, however indirectly, or are among them. */
export function importersOf(files: string[], env: NodeJS.ProcessEnv): string[] {
  return files.length > 0 ? listSpecs(['--findRelatedTests', ...files], env) : [];
}

export async function runJest(
  args: string[],
  env: NodeJS.ProcessEnv,
  resultsFile: string,
): Promise<{ status: number; results?: JestResults }> {
  const jest = spawn(process.execPath, [...JEST, '--json', `--outputFile=${resultsFile}`, ...args], {
    env,
    stdio: 'inherit',
  });
  process.once('exit', () => jest.kill());
  const [status] = (await once(jest, 'exit')) as [number | null];
  const results = existsSync(resultsFile)
    ? (JSON.parse(readFileSync(resultsFile, 'utf8')) as JestResults)
    : undefined;
  return { status: status ?? 1, results };
}
