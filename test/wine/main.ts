// Runs the packed command on Windows' Node under Wine. That takes Node's Windows code paths, and is not Windows.
import assert from 'node:assert/strict';
import { appendFileSync, cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from '../../tools/run/paths';
import { claudeSession, jsonLines } from '../support/transcripts';
import { WineMachine } from './machine';

const [SHOP, DIARY, MARKED] = ['C:\\work\\shop', 'C:\\work\\private diary', 'C:\\work\\marked'];
const TRANSCRIPT = 'C:\\claude\\projects\\work\\session.jsonl';
const PATIENCE_MS = 120_000;

function checks(machine: WineMachine): Record<string, () => Promise<void>> {
  const session = claudeSession();
  const say = (cwd: string, text: string): void =>
    appendFileSync(machine.onHost(TRANSCRIPT), jsonLines([session.user(cwd, text)]));
  const printed = async (script: string): Promise<string> =>
    (await machine.start(machine.node, '-p', script).ended).stdout.trim();
  const delivered = (): string[] =>
    readdirSync(machine.onHost('C:\\out\\rows'), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.jsonl'))
      .sort()
      .flatMap((name) =>
        readFileSync(join(machine.onHost('C:\\out\\rows'), name), 'utf8')
          .trim()
          .split('\n'),
      )
      .map((line) => (JSON.parse(line) as { data: { message: { content: string } } }).data.message.content);
  Object.assign(machine.env, { CLAUDE_CONFIG_DIR: 'C:\\claude' });

  return {
    'opens its database again, and keeps to rules and markers in any spelling': async () => {
      for (const folder of [SHOP, DIARY]) machine.write(`${folder}\\notes.txt`, '');
      machine.write(`${MARKED}\\.hypignore`, 'local-only\r\n');
      machine.write(TRANSCRIPT, '');
      const shortName = (await machine.start('winepath', '-s', DIARY).ended).stdout.trim();
      assert.match(shortName, /~/);
      await machine.json('policy', 'set', DIARY, 'local-only');
      say(SHOP, 'first');
      for (const cwd of [DIARY, 'c:/WORK/Private Diary/', shortName, MARKED]) say(cwd, 'canary');
      await machine.json('sync', '--to', 'C:\\out', '--flush', '1s');
      await machine.json('sync', '--to', 'c:/out');
      assert.deepEqual(delivered(), ['first']);
    },
    'expands ~\\': async () => {
      const { target } = await machine.json<{ target: string }>('policy', 'set', '~\\diary', 'ignore');
      assert.equal(target.toLowerCase(), `${await printed('os.homedir()')}\\diary`.toLowerCase());
    },
    'shares its home among commands that start at once': async () => {
      await Promise.all([1, 2, 3].map((n) => machine.json('policy', 'set', `C:\\private\\${n}`, 'ignore')));
      assert.equal((await machine.json<unknown[]>('policy', 'list')).length, 5);
    },
    'watches, serves another command meanwhile, and recovers from a kill': async () => {
      const watch = machine.weir('sync', '--watch');
      await until(() => watch.output().includes('Watching'));
      assert.doesNotMatch(watch.output(), /cannot be watched/);
      say(SHOP, 'second');
      await until(() => delivered().includes('second'));
      await machine.json('status');
      watch.kill();
      await watch.ended;
      say(SHOP, 'third');
      await machine.json('sync');
      assert.deepEqual(delivered(), ['first', 'second', 'third']);
    },
    'writes Parquet and Iceberg, and verifies their receipts': async () => {
      for (const format of ['parquet', 'iceberg'])
        await machine.json('sink', 'add', format, `C:\\${format}`, '--format', format, '--yes');
      assert.equal((await machine.json<{ rows: number }>('export')).rows, 6);
      await machine.json('receipts', 'verify');
    },
    'erases a session, and replaces its data key': async () => {
      await machine.json('erase', '--session', session.id, '--yes');
      await machine.json('data-key', 'rewrap');
      assert.equal((await machine.json<{ rows: number }>('status')).rows, 0);
    },
    'holds the sinks of a copied home': async () => {
      const home = `${await printed('process.env.LOCALAPPDATA')}\\weir\\Data`;
      cpSync(machine.onHost(home), machine.onHost('C:\\copy'), { recursive: true });
      machine.env.WEIR_HOME = 'C:\\copy';
      const sinks = await machine.json<{ heldSince?: string }[]>('sink', 'list');
      assert.equal(sinks.filter(({ heldSince }) => heldSince).length, 3);
    },
    "runs npm's scripts in cmd.exe, with their arguments and exit status": async () => {
      machine.write('C:\\clone\\package.json', readFileSync(join(root, 'package.json'), 'utf8'));
      machine.write(
        'C:\\clone\\tools\\run\\main.js',
        'fs = require("fs"); fs.writeFileSync("args", process.argv.slice(2).join("|")); process.exit(7)',
      );
      machine.env.WINEPATH = `Z:${dirname(machine.node).replaceAll('/', '\\')}`;
      const npm = `${machine.env.WINEPATH}\\node_modules\\npm\\bin\\npm-cli.js`;
      const { status, stderr } = await machine.start(
        machine.node,
        npm,
        '--prefix',
        'C:\\clone',
        'start',
        '--',
        'status',
        '--json',
      ).ended;
      assert.equal(status, 7, stderr);
      assert.equal(readFileSync(machine.onHost('C:\\clone\\args'), 'utf8'), 'start|status|--json');
    },
  };
}

async function until(isDone: () => boolean): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !isDone(); await sleep(100))
    assert.ok(Date.now() < deadline, `Still not so: ${isDone.toString()}`);
}

async function main(node: string | undefined): Promise<number> {
  if (!node) {
    console.error("Name Windows' node.exe: npm run wine -- PATH. See docs/internals/developing.md.");
    return 2;
  }
  const scratch = mkdtempSync(join(tmpdir(), 'weir-wine-'));
  const machine = new WineMachine(scratch, resolve(node));
  let failures = 0;
  try {
    machine.install();
    for (const [name, check] of Object.entries(checks(machine))) {
      await check().then(
        () => console.log(`ok    ${name}`),
        (error: Error) => (failures++, console.log(`FAIL  ${name}\n${error.message}`)),
      );
    }
  } finally {
    machine.stop();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
  return failures > 0 ? 1 : 0;
}

void main(process.argv[2]).then((status) => process.exit(status));
