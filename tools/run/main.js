// Behind every npm script. Plain JavaScript with no dependencies, because it runs before any are installed.
//
// npm signals only the shell, so in a script that runs for long the shell must give way to Node. cmd.exe has no `exec`.
// Those scripts therefore begin with `set sh=;node(){ exec node "$@";}`, which to cmd.exe only sets a variable.
const { runMain } = require('node:module');
const { join } = require('node:path');
const { ensureBuilt, ensureTool } = require('./build');
const { mendGlobalGitInstall } = require('./global-git-install');
const { ensureInstalled, isInstalling } = require('./install');
const { dist, root } = require('./paths');
const { runStep, StepFailed } = require('./step');

/**
 * Each command prepares what it needs, and returns the program to run with its arguments.
 * @type {Record<string, (args: string[]) => string[]>}
 */
const COMMANDS = {
  build() {
    ensureBuilt();
    return [];
  },
  prepare() {
    ensureBuilt();
    mendGlobalGitInstall();
    return [];
  },
  start(args) {
    ensureBuilt();
    return args.length > 0 ? [join(dist, 'weir.js'), ...args] : [ensureTool('tools/demo/main.ts')];
  },
  test: (args) => builtTool('tools/test/main.ts', args),
  cluster: (args) => builtTool('tools/cluster/main.ts', args),
  bench: (args) => builtTool('bench/main.ts', args),
  chaos: (args) => builtTool('test/chaos/main.ts', args),
  simulate: (args) => builtTool('test/simulation/main.ts', args),
  damage: (args) => builtTool('test/damage/main.ts', args),
  wine: (args) => builtTool('test/wine/main.ts', args),
  docs: () => [ensureTool('tools/docs/main.ts')],
  screenshot: (args) => builtTool('tools/docs/screenshot.ts', args),
  lint(args) {
    const paths = args.some((arg) => !arg.startsWith('-')) ? [] : [root];
    runStep('Checking the layout', [process.execPath, join(root, 'tools/lint/layout.mjs')]);
    return [join(root, 'node_modules/eslint/bin/eslint.js'), '--max-warnings=0', ...paths, ...args];
  },
  typecheck(args) {
    const tsc = join(root, 'node_modules/typescript/bin/tsc');
    runStep('Checking the console', [process.execPath, tsc, '-p', join(root, 'apps/console'), ...args]);
    return [tsc, '-p', root, ...args];
  },
};

/** @type {(entry: string, args: string[]) => string[]} */
function builtTool(entry, args) {
  ensureBuilt();
  return [ensureTool(entry), ...args];
}

/** @type {(name: string, args: string[]) => string[]} */
function prepare(name, args) {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new StepFailed(`Weir needs Node.js 20.19 or later, and this is ${process.version}.`);
  }
  const command = COMMANDS[name];
  if (!command) throw new StepFailed(`Name one of: ${Object.keys(COMMANDS).join(', ')}.`);
  if (isInstalling()) return [];
  ensureInstalled();
  return command(args);
}

/**
 * The program takes over this process, so signals and the exit status need no forwarding.
 * @type {(program: string[]) => void}
 */
function become(program) {
  const userDirectory = process.env.INIT_CWD ?? process.cwd();
  process.chdir(userDirectory);
  process.env.PWD = userDirectory;
  process.argv = [process.execPath, ...program];
  runMain();
}

try {
  const [name = '', ...args] = process.argv.slice(2);
  const program = prepare(name, args);
  if (program.length > 0) become(program);
} catch (error) {
  if (!(error instanceof StepFailed)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
