import { spawn } from '@lydell/node-pty';
import { Terminal } from '@xterm/headless';
import { type Command, eventually } from '../support';

export const KEYS = {
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  end: '\x1b[F',
  enter: '\r',
  ctrlC: '\x03',
  ctrlD: '\x04',
};

/** After the command, the shell prints the terminal's modes, and waits so that no output is lost as it ends. */
const WRAPPER =
  '"$@"; status=$?; printf "\\nENDED %s %s END\\n" $status "$(stty -a | grep -o -- "-\\?icanon")"; read _';
const ENDED = /\r\nENDED (\d+) (\S+) END/;

/** Starts the built command on a pseudo-terminal, with an emulator that shows what a person would see. */
export function onTerminal(weir: Command, args: string[], { cols = 80, rows = 24, env = {} } = {}) {
  const emulator = new Terminal({ cols, rows, scrollback: 10_000, allowProposedApi: true });
  const child = spawn('sh', ['-c', WRAPPER, 'sh', process.execPath, weir.program, ...args], {
    cols,
    rows,
    cwd: weir.cwd,
    env: { PATH: process.env.PATH, ...weir.env, TERM: 'xterm-256color', ...env },
  });
  let received = '';
  const ended = new Promise<{ status: number; bytes: string; isRestored: boolean }>((resolve) => {
    child.onData((text) => {
      received += text;
      const end = ENDED.exec(received);
      emulator.write(text, () => {
        if (!end) return;
        const isRestored = end[2] === 'icanon' && emulator.buffer.active.type === 'normal';
        resolve({ status: Number(end[1]), bytes: received.slice(0, end.index), isRestored });
      });
    });
  }).finally(() => child.kill());

  const lines = () => {
    const buffer = emulator.buffer.active;
    return Array.from({ length: buffer.length }, (_, at) => buffer.getLine(at)!);
  };
  const screen = () =>
    lines()
      .map((line) => line.translateToString(true))
      .join('\n');
  return {
    ended,
    screen,
    received: () => received,
    /** The lines that the terminal had to break. */
    overflowing: () =>
      lines().flatMap((line, at, all) => (all[at + 1]?.isWrapped ? line.translateToString(true) : [])),
    /** The terminal's own column of the first `text` in each line that has it. */
    columnsOf: (text: string) =>
      lines().flatMap((line) => {
        const column = [...Array(line.length).keys()].find((at) =>
          line.translateToString(false, at).startsWith(text),
        );
        return column ?? [];
      }),
    press: (keys: string) => child.write(keys),
    shows: (expected: string | RegExp) => eventually(() => expect(screen()).toMatch(expected)),
    resize(cols: number, rows: number) {
      emulator.resize(cols, rows);
      child.resize(cols, rows);
    },
    kill: () => child.kill(),
  };
}

/** Runs `work` for a few items at a time. */
export async function inTurns<T>(items: T[], work: (item: T) => Promise<unknown>) {
  const queue = items.values();
  await Promise.all(
    [1, 2, 3].map(async () => {
      for (const item of queue) await work(item);
    }),
  );
}
