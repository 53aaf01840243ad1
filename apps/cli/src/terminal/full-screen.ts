import type { Key } from 'node:readline';
import {
  AbortPromptError,
  createPrompt,
  ExitPromptError,
  useEffect,
  useKeypress,
  useState,
} from '@inquirer/core';
import { printable } from '@weir/shared/contracts/wording';
import { cutEnd, widthOf } from './width';

const STYLES = {
  bold: [1, 22],
  dim: [2, 22],
  inverse: [7, 27],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
} as const;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const CLEAR = '\x1b[2J\x1b[H';
/** The terminal's second screen, without a cursor. Leaving it brings back what the user had. */
const ENTER = `\x1b[?1049h\x1b[?25l${CLEAR}`;
const LEAVE = '\x1b[?1049l\x1b[?25h';

export type Style = keyof typeof STYLES;
export type StyledText = [text: string, style?: Style];

export interface View {
  draw(size: { width: number; height: number }): StyledText[][];
  press(key: Key): 'quit' | undefined;
  /** Takes what to call when the view has changed by itself. */
  watch(redraw: () => void): void;
}

/** Until the view quits, or Ctrl-C, Ctrl-D or a signal ends it. The terminal is then as it was. */
export async function showFullScreen(view: View): Promise<void> {
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  for (const name of STOP_SIGNALS) process.on(name, stop);
  process.stdout.write(ENTER);
  try {
    await prompt(view, { signal: stopping.signal, clearPromptOnDone: true });
  } catch (error) {
    if (!(error instanceof ExitPromptError || error instanceof AbortPromptError)) throw error;
  } finally {
    process.stdout.write(LEAVE);
    for (const name of STOP_SIGNALS) process.off(name, stop);
  }
}

const prompt = createPrompt<undefined, View>((view, done) => {
  const { stdout } = process;
  const [, setFrame] = useState({});

  useEffect((terminal) => {
    const redraw = (): void => setFrame({});
    // A terminal reflows old lines as it is resized, so the prompt no longer knows which to erase.
    const resize = (): void => void stdout.write(CLEAR, redraw);
    view.watch(redraw);
    stdout.on('resize', resize);
    // Suspended, this process could hold the home and answer nobody.
    terminal.on('SIGTSTP', () => undefined);
    return () => {
      view.watch(() => undefined);
      stdout.off('resize', resize);
      done(undefined);
    };
  }, []);

  useKeypress((key, terminal) => {
    terminal.clearLine(0);
    if (view.press(key) === 'quit') done(undefined);
    else setFrame({});
  });

  // The last column and the last line stay free, or the terminal would scroll.
  const size = { width: (stdout.columns || 80) - 1, height: Math.max((stdout.rows || 24) - 1, 1) };
  const lines = view.draw(size).slice(0, size.height);
  return lines.map((spans) => paint(spans, size.width)).join('\n');
});

/** A view gives text and the names of styles, so that the only escapes on the screen are these. */
function paint(spans: StyledText[], room: number): string {
  let line = '';
  for (const [text, style] of spans) {
    const shown = cutEnd(printable(text), room);
    room -= widthOf(shown);
    line +=
      style && !process.env.NO_COLOR ? `\x1b[${STYLES[style][0]}m${shown}\x1b[${STYLES[style][1]}m` : shown;
  }
  return line;
}
