import { examplesOf, commandWords } from '../../apps/cli/src/commands/define';
import { REMARKS } from '../../apps/cli/src/commands/remarks';
import { CLI_PAGE, cliPage, everyCommand, FURTHER_READING, newProgram } from './cli';
import { commandLinesOf, commandsIn, faultIn } from './command-lines.fixture';
import { DOCS, read } from './pages.fixture';

// Each program has an output of its own, which listens to the streams of this one process.
for (const stream of [process.stdout, process.stderr]) stream.setMaxListeners(0);

const commands = everyCommand(newProgram());
const faultsOf = (markdown: string) =>
  commandLinesOf(markdown).flatMap(({ args, isWhole }) => faultIn(args, isWhole) ?? []);

it(`finds ${CLI_PAGE} as "npm run docs" would write it`, () => {
  expect(read(CLI_PAGE)).toBe(cliPage(read(CLI_PAGE)));
});

it('has remarks and further reading only for commands that exist', () => {
  expect(commands.map(commandWords)).toEqual(
    expect.arrayContaining(Object.keys({ ...REMARKS, ...FURTHER_READING })),
  );
});

it('gives every command an example of itself that parses', () => {
  for (const command of commands) {
    const examples = examplesOf(command);
    expect(examples).toContainEqual(expect.stringContaining(`weir ${commandWords(command)}`));
    expect(examples.flatMap(commandsIn).flatMap((args) => faultIn(args) ?? [])).toEqual([]);
  }
});

it('parses every command line in the README and the docs', () => {
  const pages = ['README.md', ...DOCS];

  expect(pages.flatMap((page) => faultsOf(read(page)).map((fault) => `${page}: ${fault}`))).toEqual([]);
  expect(pages.flatMap((page) => commandLinesOf(read(page))).length).toBeGreaterThan(200);
});

it.each([
  ['Run `weir sink ad`.', 'unknown command'],
  ['Run `weir rows\n--frobnicate`.', 'unknown option'],
  ['```sh\nweir sink add archive # and no target\n```', 'missing required argument'],
  ['```sh\nA=$(weir token create --role root | jq .)\n```', 'Choose one of'],
  ['```\ncd x && npm start -- status \\\n  extra\n```', 'too many arguments'],
])('would find the fault in %j', (markdown, fault) => {
  expect(faultsOf(markdown)).toEqual([expect.stringContaining(fault)]);
});
