import { execFileSync } from 'node:child_process';

/** What every spec is built or run by. */
const RUNS_EVERY_SPEC =
  /^(package(-lock)?\.json|jest\.config\.js|\.swcrc|tsconfig\.base\.json|tools\/(build|run|test)\/)/;
const PRODUCT = /^(apps|libs|services)\//;
const TEST_CODE = /\.(spec|contract|fixture)\.ts$/;
/** The suites of the guarantees, without the files that ask for more than Node. */
const GUARANTEES = /^test\/(promises|privacy)\/[^./]+\.spec\.ts$/;
/** Files that specs read or run without importing them, and the folders of those specs. */
const READERS: [RegExp, string[]][] = [
  [/\.md$/, ['tools/docs/']],
  [/^(deploy\/|compose\.yaml$|Dockerfile$)/, ['test/deploy/', 'test/operation/', 'tools/k8s/']],
  [/^examples\//, ['test/runs/']],
];

/** The files that differ from where this branch left main, committed or not. */
export function changedFiles(repository: string): string[] {
  const git = (...args: string[]): string[] =>
    execFileSync('git', args, { cwd: repository, encoding: 'utf8' })
      .split(/\0|\n$/)
      .filter(Boolean);
  const [main] = git(
    'for-each-ref',
    '--count=1',
    '--format=%(refname)',
    'refs/heads/main',
    'refs/remotes/origin/main',
  );
  if (!main) throw new Error('--changed compares with the branch main, and this clone has none.');
  return [
    ...git('diff', '-z', '--name-only', '--no-renames', ...git('merge-base', main, 'HEAD')),
    ...git('ls-files', '-z', '--others', '--exclude-standard'),
  ];
}

/** Of `specs`, those that import a changed file, and those that reach one in another way. Paths are from the root. */
export function affectedSpecs(specs: string[], changed: string[], importers: string[]): string[] {
  if (changed.some((file) => RUNS_EVERY_SPEC.test(file) && !TEST_CODE.test(file))) return specs;
  return specs.filter((spec) => importers.includes(spec) || changed.some((file) => reaches(spec, file)));
}

function reaches(spec: string, file: string): boolean {
  if (TEST_CODE.test(file)) return false;
  const suite = /^test\/([^/]+)\//.exec(spec)?.[1];
  if (suite && file.startsWith(`test/${suite}/`)) return true;
  if (
    READERS.some(([files, folders]) => files.test(file) && folders.some((folder) => spec.startsWith(folder)))
  )
    return true;
  // Every black-box suite runs the whole build, so this is a choice: the guarantees, and the suites that the path names.
  return (
    suite !== undefined &&
    PRODUCT.test(file) &&
    (GUARANTEES.test(spec) || file.split(/[/.-]/).includes(suite))
  );
}
