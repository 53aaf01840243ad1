import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { examplesOf, commandWords } from '../../apps/cli/src/commands/define';
import { everyCommand, newProgram } from '../../tools/docs/cli';
import { commandsIn } from '../../tools/docs/command-lines.fixture';
import { trajectory } from '../runs/atif.fixture';
import { claudeSession, Command, jsonLines, Laptop } from '../support';
import { inTurns, onTerminal } from './terminal.fixture';

/** A name may hold no control character, but these get past that. */
const BIDI = '\u202e\u2066\u200f\u061cX';
/** CSI, OSC, their C1 forms, CR, backspace and DEL. */
const NASTY = `${BIDI}\x1b[31m\x1b]0;title\x07\x9b2J\x9d0;title\x9c\r\b\x7f`;
const SHOWN = '\\u202e';
const OBEYED = /[\p{Cc}\p{Bidi_Control}]/gu;

const laptop = new Laptop();
afterAll(() => laptop.dispose());

async function expectText(weir: Command, args: string[]) {
  const { bytes } = await onTerminal(weir, args, { cols: 200 }).ended;
  const text = bytes.replaceAll('\r\x1b[K', '').replaceAll('\r\n', '');
  expect({ args, text, obeyed: text.match(OBEYED) }).toEqual({
    args,
    text: expect.stringContaining(SHOWN),
    obeyed: null,
  });
  return text;
}

it('prints from no file but those that escape what they print', () => {
  const source = join(__dirname, '../../apps/cli/src');
  const printing = readdirSync(source, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?<!\.spec|\.fixture)\.ts$/.test(file))
    .filter((file) => /std(out|err)\.write|console\.\w+\(/.test(readFileSync(join(source, file), 'utf8')));

  expect(printing.sort()).toEqual([
    'terminal/full-screen.ts',
    'terminal/output.ts',
    'terminal/read-secret.ts',
  ]);
});

describe('recorded text', () => {
  const [dir, hidden, session] = [`/work/${NASTY}`, `/diary/${NASTY}`, `${BIDI}session`];
  let run: string;
  let token: string;

  beforeAll(async () => {
    const { api } = await laptop.serve();
    const claude = claudeSession(session);
    const reply = { role: 'assistant', id: 'm', model: NASTY, content: NASTY, usage: { output_tokens: 1 } };
    const lines = [
      claude.user(dir, NASTY),
      claude.user(dir, '', { type: 'assistant', message: reply }),
      claude.call(dir, 'call', 'Read', { file_path: `${hidden}/a` }),
    ];
    laptop.write(`in/${NASTY}.jsonl`, `${jsonLines(lines)}{broken\n`);
    const agent = { name: NASTY, version: '1', model_name: NASTY };
    laptop.write(`in/${NASTY}/trajectory.json`, JSON.stringify(trajectory([NASTY], { agent })));
    await laptop.json('policy', 'set', hidden, 'local-only');
    await expectText(laptop, ['import', 'in']);
    await api.call('POST', '/v1/sinks', { name: 'held', target: laptop.path(`held${BIDI}`), paused: true });
    token = (await api.call('POST', '/v1/tokens', { role: 'read', actor: BIDI })).id;
    run = (await api.call('GET', '/v1/runs'))[0].id;
  });

  it('stays text in every command that shows it', () =>
    inTurns(
      [
        ['rows'],
        ['sessions'],
        ['sessions', '--grep', 'title'],
        ['rows', '--json'],
        ['usage', '--by', 'model'],
        ['usage', '--by', 'dir'],
        ['usage', '--by', 'session'],
        ['run', 'list'],
        ['run', 'show', run],
        ['run', 'show', run, '--json'],
        ['sink', 'list'],
        ['sink', 'preview'],
        ['sink', 'add', 'other', `other${BIDI}`, '--paused'],
        ['policy', 'list'],
        ['policy', 'explain', hidden],
        ['policy', 'set', '--session', `other${NASTY}`, 'ignore'],
        ['policy', 'review', '--json'],
        ['erase', '--session', session, '--dry-run'],
        ['token', 'list'],
        ['token', 'revoke', token],
        [
          'sync',
          laptop.write(`more/${NASTY}.jsonl`, `${jsonLines([claudeSession().user(dir, 'hi')])}{broken\n`),
        ],
        ['status'],
        ['audit'],
        [NASTY],
      ],
      (args) => expectText(laptop, args),
    ));

  it('stays text in a question', async () => {
    const terminal = onTerminal(laptop, ['erase', '--dir', dir], { cols: 400 });
    await terminal.shows('[y/N]');
    terminal.press('n\r');

    expect((await terminal.ended).bytes.replaceAll('\r\n', '').match(OBEYED)).toBeNull();
    expect(terminal.screen()).toContain(`Erase the directory /work/${SHOWN}`);
  });

  it('stays text in the picker, and in what it says on leaving', async () => {
    const terminal = onTerminal(laptop, ['policy', 'review'], { cols: 200, env: { NO_COLOR: '1' } });
    await terminal.shows('would send');
    terminal.press('/work\rl');
    await terminal.shows('Saved.');
    terminal.press('q');

    const [, ...escapes] = (await terminal.ended).bytes.replace(/\r+\n|\r(?=.\[K)/g, '').split('\x1b');
    const text = escapes.map((escape) => escape.replace(/^\[\??\d*[A-KHhl]/, '')).join('');
    expect(escapes.filter((escape) => !/^\[\??\d*[A-KHhl]/.test(escape))).toEqual([]);
    expect(text.match(OBEYED)).toBeNull();
    expect(text).toContain(`Saved: /work/${SHOWN}`);
  });

  it('keeps its value in JSON on a terminal, and its bytes in a pipe', async () => {
    const shown = await expectText(laptop, ['rows', '--json', '--include-local-only']);
    const { stdout } = await laptop.run('rows', '--json', '--include-local-only');

    expect(JSON.parse(shown)).toEqual(JSON.parse(stdout));
    expect(stdout).toContain('\x9b2J');
  });
});

it("keeps a server's error text in every command that calls one", async () => {
  const local = [
    'sync',
    'import',
    'serve',
    'migrate',
    'backup prepare',
    'restore prepare',
    'restore mark',
    'restore rebuild',
    'restore vault-key',
    'data-key rewrap',
  ];
  const server = createServer((_, reply) =>
    reply.writeHead(409).end(JSON.stringify({ code: NASTY, detail: NASTY })),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const weir = new Command({ ...laptop.env, WEIR_URL: url, WEIR_TOKEN: 'token' }, laptop.home);
  const commands = everyCommand(newProgram()).filter(
    (one) => !one.commands.length && !local.includes(commandWords(one)),
  );

  try {
    await inTurns(commands, async (command) => {
      const example = commandsIn(examplesOf(command)[0])[0];
      const args = [...example.map((word) => word.replace(/^~/, '/home/ada')), '--yes'];
      if (!/^credential (add|rotate)/.test(commandWords(command))) return expectText(weir, args);
      const terminal = onTerminal(weir, args);
      await terminal.shows(/secret: /i);
      terminal.press('secret\r');
      await terminal.shows(SHOWN);
      expect((await terminal.ended).bytes.replaceAll('\r\n', '').match(OBEYED)).toBeNull();
    });
  } finally {
    server.close();
  }
  expect(commands.length).toBeGreaterThan(40);
});
