import type { Command } from 'commander';
import { CLIENT_SOURCES } from '@weir/agents/all-clients';
import type { ReplyOf, RequestOf, RuleTarget } from '@weir/shared/contracts/api';
import { PRIVACY_CLASSES, type PrivacyClass } from '@weir/shared/contracts/privacy';
import { MEANINGS } from '@weir/shared/contracts/wording';
import { oneOf } from '../arguments/values';
import { orNothing, wrongUsage } from '../failures';
import { hintsAfter } from '../reports/directory-report';
import { table } from '../terminal/text';
import { SOURCE_EXAMPLES } from './client-words';
import type { Context } from '../context';
import { define } from './define';
import { addReleaseCommand } from './release';
import { doubtsAbout } from './rule-doubts';
import { serverDirectory } from './server-paths';

interface RuleOptions {
  source?: string;
  session?: string;
}

const parseClass = oneOf(PRIVACY_CLASSES);
const CLASSES_HELP = PRIVACY_CLASSES.map((name) => `  ${name.padEnd(12)}${MEANINGS[name]}`).join('\n');

export function addPolicyCommands(program: Command, context: Context): void {
  const { output } = context;
  const policy = define(program, 'policy', 'say what is private', 'policy set ~/diary local-only');

  define(
    policy,
    'review',
    'see every directory as a tree, and choose what stays here',
    'policy review',
  ).action(async () => (await import('../review')).reviewDirectories(context));

  const examples = ['policy set ~/diary local-only', `policy set --source ${CLIENT_SOURCES[1]} ignore`];
  withRuleOptions(
    define(policy, 'set [dir] [class]', 'give a directory, source or session a class', ...examples),
  )
    .usage('<dir | --source name | --session id> <class>')
    .addHelpText('after', `\nClasses:\n${CLASSES_HELP}`)
    .action(async (first: string | undefined, second: string | undefined, options: RuleOptions) => {
      const [dir, word] = second === undefined ? [undefined, first] : [first, second];
      const target = ruleTarget(context, dir, options, ', and then a class');
      const rule = await context.api.call('setRule', { ...target, class: classNamed(word) });
      output.result(rule, () => [`Rule set: ${rule.kind} ${rule.target} is ${rule.class}.`]);
      output.notes(await doubtsAbout(context, target, rule.class));
      output.notes(hintsAfter(rule));
    });

  withRuleOptions(define(policy, 'unset [dir]', 'remove a rule', 'policy unset ~/diary'))
    .usage('<dir | --source name | --session id>')
    .action(async (dir: string | undefined, options: RuleOptions) => {
      const target = ruleTarget(context, dir, options, '');
      const rule = await context.api.call('unsetRule', target);
      output.result(rule, () => [`Removed the ${rule.class} rule on ${rule.kind} ${rule.target}.`]);
      output.notes(hintsAfter(rule));
    });

  addReleaseCommand(policy, context);

  define(policy, 'list', 'list the rules', 'policy list').action(async () => {
    const rules = await context.api.call('listPolicy', {});
    const settings = output.isJson ? [] : describeSettings(await context.api.call('showPolicySettings', {}));
    const cells = rules.map((rule) => [rule.class, rule.kind, rule.target]);
    output.result(rules, () => [
      ...table(
        ['CLASS', 'KIND', 'TARGET'],
        cells,
        'There are no rules. Choose what is private with "weir policy review".',
      ),
      '',
      ...settings,
    ]);
  });

  define(policy, 'default', 'show or set the class of directories with no rule', 'policy default local-only')
    .argument('[class]', PRIVACY_CLASSES.join(', '), parseClass)
    .action((name: PrivacyClass | undefined) => settle(context, name && { default: name }));

  define(
    policy,
    'redact',
    'show or set whether secrets are replaced before rows are stored',
    'policy redact on',
  )
    .argument('[on|off]', 'applies to rows recorded from now on', oneOf(['on', 'off']))
    .action((word: string | undefined) => settle(context, word ? { redact: word === 'on' } : undefined));

  define(policy, 'explain', "show a directory's class, and the marker or rule behind it", 'policy explain .')
    .argument('<dir>', 'the directory', serverDirectory(context))
    .action(async (dir: string) => {
      const explanation = await context.api.call('explainDirectory', { dir });
      output.result(explanation, () => describeExplanation(dir, explanation));
      context.failIf(explanation.class === null);
    });
}

function withRuleOptions(command: Command): Command {
  return command
    .option('--source <name>', `a source, such as ${SOURCE_EXAMPLES}`)
    .option('--session <id>', 'a session, with its sub-agents and forks');
}

function ruleTarget(
  context: Context,
  dir: string | undefined,
  { source, session }: RuleOptions,
  rest: string,
): RuleTarget {
  const given: RuleTarget[] = [];
  if (dir !== undefined) given.push({ kind: 'directory', target: serverDirectory(context)(dir) });
  if (source !== undefined) given.push({ kind: 'source', target: source });
  if (session !== undefined) given.push({ kind: 'session', target: session });
  if (given[0] && given.length === 1) return given[0];
  throw wrongUsage(`Give one of a directory, --source NAME or --session ID${rest}.`);
}

function classNamed(word: string | undefined): PrivacyClass {
  const named = orNothing(() => parseClass(word ?? ''));
  if (named) return named;
  const fault = word === undefined ? 'The class is missing' : `"${word}" is not a class`;
  throw wrongUsage(`${fault}. Choose one of: ${PRIVACY_CLASSES.join(', ')}.`);
}

async function settle(
  context: Context,
  change: RequestOf<'changePolicySettings'> | undefined,
): Promise<void> {
  const changed = change && (await context.api.call('changePolicySettings', change));
  const settings = changed ?? (await context.api.call('showPolicySettings', {}));
  context.output.result(settings, () => describeSettings(settings));
  context.output.notes(changed ? hintsAfter(changed) : []);
}

function describeSettings(settings: ReplyOf<'showPolicySettings'>): string[] {
  return [
    `Default class: ${settings.default} (${MEANINGS[settings.default]})`,
    `Redaction of secrets: ${settings.redact ? 'on' : 'off'}`,
  ];
}

function describeExplanation(dir: string, explanation: ReplyOf<'explainDirectory'>): string[] {
  return [
    explanation.class
      ? `${dir} is ${explanation.class}: ${MEANINGS[explanation.class]}.`
      : `${dir} has no verdict, so its rows wait. A rule on it settles that.`,
    ...explanation.because.map(
      ({ by, at, class: name, note }) =>
        `  ${by}${at ? ` ${at}` : ''}: ${name ?? 'unknown'}${note ? `. ${note}` : ''}`,
    ),
  ];
}
