import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from '../run/paths';
import { affectedSpecs, changedFiles } from './changed';
import { fromRoot, importersOf, listSpecs, runJest } from './jest';
import { type Need, NEEDS, type Run } from './needs';
import { scratchEnvironment, specsTagged, summaryLine } from './test-run';

const cleanUps: (() => Promise<void>)[] = [];

async function main(): Promise<number> {
  const given = fromRoot(process.argv.slice(2), process.cwd());
  const args = given.filter((arg) => arg !== '--changed');
  process.chdir(root);
  const scratch = mkdtempSync(join(tmpdir(), 'weir-test-'));
  process.once('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  const home = join(scratch, 'home');
  mkdirSync(home);
  const env = scratchEnvironment(process.env, home);

  let specs = listSpecs(args, env);
  if (given.includes('--changed')) {
    const changed = changedFiles(root);
    const affected = affectedSpecs(specs, changed, importersOf(changed, env));
    console.error(`${changed.length} changed files affect ${affected.length} of ${specs.length} test files.`);
    const leftOut = specs.filter((spec) => !affected.includes(spec));
    specs = affected;
    args.push(...leftOut.map((spec) => `--testPathIgnorePatterns=/${spec}$`), '--passWithNoTests');
  }
  const specsOf = ({ tag }: Need): string[] => specs.filter((spec) => specsTagged(tag).test(spec));
  const isWanted = (need: Need): boolean =>
    specsOf(need).length > 0 && !need.variables.every((name) => env[name]);

  const warnings: string[] = [];
  for (const need of NEEDS) {
    const missing = isWanted(need) ? need.missing().join(', ') : '';
    if (!missing) continue;
    if (process.env.CI) throw new Error(`CI must run the ${need.tag} tests, and lacks ${missing}.`);
    const leftOut = specsOf(need);
    warnings.push(
      `\n!!! LEFT OUT: ${leftOut.length} ${need.tag} test files. To run them, install ${missing}. !!!\n`,
    );
    args.push(`--testPathIgnorePatterns=${specsTagged(need.tag).source}`);
    specs = specs.filter((spec) => !leftOut.includes(spec));
  }
  warnings.forEach((warning) => console.error(warning));

  const run: Run = { env, dir: join(scratch, 'servers'), atEnd: (cleanUp) => cleanUps.push(cleanUp) };
  for (const need of NEEDS.filter(isWanted)) await need.provide(run);

  const { status, results } = await runJest(args, env, join(scratch, 'results.json'));
  warnings.forEach((warning) => console.error(warning));
  console.log(summaryLine(results, status));
  return status;
}

async function finish(status: number): Promise<never> {
  await Promise.allSettled(cleanUps.splice(0).map((cleanUp) => cleanUp()));
  process.exit(status);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(signal, () => void finish(128 + constants.signals[signal]));
}

void main()
  .catch((error: Error) => {
    console.error(error.message);
    console.log(summaryLine(undefined, 1));
    return 1;
  })
  .then(finish);
