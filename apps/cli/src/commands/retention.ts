import { type Command, InvalidArgumentError } from 'commander';
import type { ClockDoubt, ReplyOf, RequestOf, RetentionLimit } from '@weir/shared/contracts/api';
import { messageOf } from '@weir/shared/contracts/problems';
import { keptFor } from '@weir/shared/contracts/wording';
import { parseSeconds } from '../arguments/times';
import { oneOf } from '../arguments/values';
import { counted, moment, table } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';

type Keep = RequestOf<'setRetention'>['keep'];

const CLASS_NAMED = { rows: 'rows', runs: 'protocol_run', protocol_run: 'protocol_run' } as const;
type ClassName = keyof typeof CLASS_NAMED;

/** The classes that hold what was recorded. The others are Weir's own bookkeeping. */
const NOUNS: Record<string, string> = {
  rows: 'row',
  protocol_run: 'run',
  human_baseline_session: 'baseline session',
};

export function addRetentionCommands(program: Command, context: Context): void {
  const { output } = context;
  const retention = define(program, 'retention', 'see and limit how long things are kept', 'retention show');
  const show = (reply: ReplyOf<'showRetention'>): void =>
    output.result(reply, () => [...describeLimits(reply.limits), ...describeRetention(reply)]);

  define(retention, 'show', 'show how long each class that expires is kept', 'retention show').action(
    async () => show(await context.api.call('showRetention', {})),
  );

  define(
    retention,
    'set',
    'set a firm limit, which does not wait for delivery',
    'retention set rows 90d',
    'retention set runs default',
  )
    .argument('<class>', 'rows or runs', oneOf(Object.keys(CLASS_NAMED) as ClassName[]))
    .argument('<keep>', 'a duration such as 90d, or forever, or default', parseKeep)
    .action(async (name: ClassName, keep: Keep) => {
      if (typeof keep === 'number') {
        const things = name === 'rows' ? 'rows' : 'finished runs that are not pinned';
        await context.confirm(
          `Delete ${things} ${keptFor(keep)} after they were recorded, delivered or not?`,
        );
      }
      show(await context.api.call('setRetention', { class: CLASS_NAMED[name], keep }));
    });

  define(retention, 'apply', 'delete what has expired now, not at the next sweep', 'retention apply')
    .option('--trust-clock', 'the clock is right: expire by it, though it has jumped')
    .action(async ({ trustClock }: { trustClock?: boolean }) => {
      const swept = await context.api.call('applyRetention', { trustClock });
      output.result(swept, () => [
        ...table(['CLASS', 'EXPIRED'], Object.entries(swept.expired), 'Nothing has expired.'),
        ...remarksOn(swept),
      ]);
    });
}

/** For homes in which no server runs. The command that calls it has done its own work whatever happens here. */
export async function sweepIfDue({ api, output }: Context): Promise<void> {
  try {
    const swept = await api.call('applyRetention', { ifDue: true });
    const removed = Object.entries(swept.expired).flatMap(([name, count]) =>
      describeRemoval(name, count, ''),
    );
    output.notes([...removed, ...remarksOn(swept)]);
  } catch (error) {
    output.note(`Retention could not run: ${messageOf(error)}`);
  }
}

export function describeRetention(reply: ReplyOf<'showRetention'>): string[] {
  const removed = (reply.removed ?? []).flatMap(({ class: name, count, lastAt }) =>
    describeRemoval(name, count, ` in the last 7 days, most recently at ${moment(lastAt)}`),
  );
  return [...removed, ...describeClock(reply.clock), ...describeWarnings(reply)];
}

function describeRemoval(name: string, count: number, when: string): string[] {
  const noun = NOUNS[name];
  return noun
    ? [`Retention removed ${counted(count, noun)}${when}. See "weir audit --service capture".`]
    : [];
}

function describeClock(clock: ClockDoubt | undefined): string[] {
  if (!clock) return [];
  return [
    `The clock went from ${moment(clock.from)} to ${moment(clock.to)}. Retention believes that after ` +
      `${counted(clock.daysLeft, 'more day')} of use, or after "weir retention apply --trust-clock".`,
  ];
}

function describeWarnings({ warnings }: ReplyOf<'showRetention'>): string[] {
  if (!warnings) return ['The exporter did not answer, so a limit may be about to overtake a sink.'];
  return warnings.map(
    ({ sink, class: name, rows, expiresAt }) =>
      `Warning: from ${moment(expiresAt)} the retention limit on ${name} deletes ${counted(rows, 'row')} that sink ` +
      `${sink} has not passed. Run "weir export ${sink}", or raise the limit with "weir retention set".`,
  );
}

function remarksOn({ gaps, kept = [], clock }: ReplyOf<'applyRetention'>): string[] {
  return [
    ...gaps.map(
      ({ sink, rows }) => `Retention deleted ${counted(rows, 'row')} that sink ${sink} had not passed.`,
    ),
    ...kept.map(
      ({ sink, runs }) =>
        `Retention kept ${counted(runs, 'run')} whose copy at sink ${sink} is missing, changed or out of reach. ` +
        `Run "weir receipts repair ${sink}".`,
    ),
    ...describeClock(clock),
  ];
}

function describeLimits(limits: RetentionLimit[]): string[] {
  const cells = limits.map(({ class: name, seconds, firm }) => [
    name,
    keptFor(seconds),
    firm ? 'firm' : 'default',
  ]);
  return table(['CLASS', 'KEPT', 'LIMIT'], cells, 'Nothing expires.');
}

function parseKeep(text: string): Keep {
  if (text === 'forever' || text === 'default') return text;
  try {
    return parseSeconds(text);
  } catch {
    throw new InvalidArgumentError('Give a duration such as 12h or 90d, or forever, or default.');
  }
}
