import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { root } from '../../tools/run/paths';
import type { Report } from './report';

/** This only ends a hang. */
const PATIENCE_MS = 900_000;

/** As a program of its own: it replaces Node's clocks, and would be several times slower under Jest's modules. */
function simulate(...args: string[]) {
  const program = [join(root, 'tools/run/main.js'), 'simulate', '--json', ...args];
  return new Promise<{ reports: Report[]; status: unknown; stderr: string }>((resolve, reject) =>
    execFile(
      process.execPath,
      program,
      { maxBuffer: 2 ** 26, timeout: PATIENCE_MS },
      (error, stdout, stderr) =>
        stdout ? resolve({ reports: JSON.parse(stdout), status: error?.code ?? 0, stderr }) : reject(error),
    ),
  );
}

jest.setTimeout(PATIENCE_MS);

describe('200 seeds of the simulation', () => {
  let run: Awaited<ReturnType<typeof simulate>>;
  beforeAll(async () => {
    run = await simulate('--seeds', '200');
  });

  it('break no guarantee', () => {
    const [{ seeds, failed }] = run.reports;
    if (failed.length > 0) throw new Error(`Seeds ${failed.join(', ')} failed.\n${run.stderr}`);
    expect([seeds.length, run.status]).toEqual([200, 0]);
  });

  it('meet every fault and every race, with rows to deliver and rows to keep back', () => {
    const [{ hits, rows }] = run.reports;
    expect(Object.keys(hits).length).toBeGreaterThan(30);
    expect(Object.keys(hits).filter((name) => hits[name].seeds === 0)).toEqual([]);
    expect(rows.owed).toBeGreaterThan(800);
    expect(rows.withheld).toBeGreaterThan(300);
    expect(rows.exposed).toBeGreaterThan(40);
  });

  it('differ from each other, and each gives the same history in another process with no seeds before it', async () => {
    const [{ seeds }] = run.reports;
    expect(new Set(seeds.map(({ digest }) => digest)).size).toBe(200);
    const again = await simulate('--from', '195', '--seeds', '6');
    expect(again.reports[0].seeds).toEqual(seeds.slice(194));
  });
});

describe('with a bug planted in the real code, the checker reports', () => {
  const bugs = [
    ['lost', 'commit-before-delivery'],
    ['watermark-stuck', 'no-advance-past-withheld-tail'],
    ['past-rule', 'cached-verdict'],
    ['past-exposure', 'exposure-ends-with-its-request'],
    ['lost', 'exposure-reaches-back'],
  ];
  let reports: Report[];
  beforeAll(async () => {
    ({ reports } = await simulate('--seeds', '30', '--bail', '--plant', ...bugs.map(([, bug]) => bug)));
  });

  it.each(bugs)('%s for %s', (kind, bug) => {
    const { seeds } = reports.find((report) => report.bug!.name === bug)!;
    expect(seeds.at(-1)!.violations).toContainEqual(expect.objectContaining({ kind }));
  });
});
