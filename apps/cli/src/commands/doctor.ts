import type { Command } from 'commander';
import { resolveTyped } from '../arguments/paths';
import type { CheckOptions, Fault } from '../doctor/check';
import { CHECKS } from '../doctor/checks';
import { discardLost } from '../doctor/discard';
import { toProblem, wrongUsage } from '../failures';
import { capped, counted } from '../terminal/text';
import type { Context } from '../context';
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
    'doctor [folders...]',
    'look for damage in the home, its rows and its sinks',
    'doctor',
    'doctor --repair',
    'doctor --repair ~/old-transcripts',
  )
    .option('--repair', 'put right what can be, and say what is lost for good')
    .option(
      '--discard',
      'give up the rows that a repair could not find; each sink that lacks them records a gap',
    )
    .action(async (folders: string[], { repair = false, discard = false }: Partial<CheckOptions>) => {
      if (folders.length > 0 && (!repair || context.remoteUrl))
        throw wrongUsage("Folders of transcripts are for --repair, in this machine's own Weir.");
      if (repair && discard)
        throw wrongUsage('Run --repair first, and --discard once you have seen what is lost.');
      const discarded = discard ? await discardLost(context) : [];
      const report = await examine(context, {
        repair,
        discard,
        transcripts: folders.map((path) => resolveTyped(path)),
      });
      report.repaired.unshift(...discarded);
      context.output.result(report, () => describe(report));
      context.failIf(report.faults.length > 0);
    });
}

async function examine(context: Context, options: CheckOptions): Promise<Report> {
  const report: Report = { faults: [], checked: [], unchecked: [], repaired: [] };
  for (const check of CHECKS.filter(({ isLocal }) => !(isLocal && context.remoteUrl))) {
    try {
      const { checked, faults, repaired = [] } = await check.run(context, options);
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
