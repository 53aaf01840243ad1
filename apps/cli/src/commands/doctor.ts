import type { Command } from 'commander';
import type { Fault } from '../doctor/check';
import { CHECKS } from '../doctor/checks';
import { toProblem } from '../failures';
import { capped, counted } from '../terminal/text';
import type { Context } from './context';
import { define } from './define';

interface Report {
  faults: Fault[];
  checked: string[];
  unchecked: string[];
  repaired: string[];
}

export function addDoctorCommand(program: Command, context: Context): void {
  define(
    program,
    'doctor',
    'look for damage in the home, its rows and its sinks',
    'doctor',
    'doctor --repair',
  )
    .option('--repair', 'put right what can be, and say what is lost for good')
    .action(async ({ repair = false }: { repair?: boolean }) => {
      const report = await examine(context, repair);
      context.output.result(report, () => describe(report));
      context.failIf(report.faults.length > 0);
    });
}

async function examine(context: Context, repair: boolean): Promise<Report> {
  const report: Report = { faults: [], checked: [], unchecked: [], repaired: [] };
  for (const check of CHECKS.filter(({ isLocal }) => !(isLocal && context.remoteUrl))) {
    try {
      const { checked, faults, repaired = [] } = await check.run(context, { repair });
      report.checked.push(checked);
      report.faults.push(...faults);
      report.repaired.push(...repaired);
    } catch (error) {
      const problem = toProblem(error);
      // Wrong usage and a wrong token say nothing about the home.
      if ([400, 401, 403].includes(problem.status)) throw problem;
      const { code, message, details } = problem;
      const remedy = typeof details.remedy === 'string' ? details.remedy : 'weir doctor';
      report.unchecked.push(check.subject);
      if (!report.faults.some((fault) => fault.code === code)) report.faults.push({ code, message, remedy });
    }
  }
  return report;
}

function describe({ faults, checked, unchecked, repaired }: Report): string[] {
  const remedies = [...new Set(faults.map(({ remedy }) => remedy))];
  return [
    ...checked.map((what) => `Checked ${what}.`),
    ...unchecked.map((what) => `Could not check ${what}.`),
    ...capped(repaired, String),
    faults.length > 0 ? `Found ${counted(faults.length, 'fault')}.` : 'Found no fault.',
    ...remedies.flatMap((remedy) => [
      '',
      ...capped(
        faults.filter((fault) => fault.remedy === remedy),
        ({ message }) => message,
      ),
      `  Run: ${remedy}`,
    ]),
  ];
}
