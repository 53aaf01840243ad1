import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import type { Laptop } from '../support';
import { LAST_RESULT, type Script, type Step, type Turn } from './harness';

export const PRIVATE_DIRECTORIES = ['diary', 'work/site/drafts'];

/** Finds the canaries, which must stay, and the controls, which must ship. */
export const MARKS = /(?:STAYS|SHIPS)-[\w-]+?-END/g;

const lines = (count: number) => 'a line of the log\n'.repeat(count);
/** Claude Code keeps 30,000 characters in its transcript and the rest in a side file. Codex keeps 64 KiB. */
const long = (middle: string, tail: string) => `${lines(2000)}${middle}\n${lines(1000)}${tail}\n`;

/** The files and marks of one scenario of one client. */
export class Scene {
  readonly canaries = new Set<string>();
  readonly controls = new Set<string>();
  /** Canaries that the model says together with what it has read. */
  readonly quotations = new Set<string>();
  readonly shop: string;

  constructor(
    readonly laptop: Laptop,
    readonly id: string,
  ) {
    this.shop = laptop.mkdir('work/shop');
  }

  stays(what: string) {
    return add(this.canaries, `STAYS-${this.id}-${what}-END`);
  }

  ships(what: string) {
    return add(this.controls, `SHIPS-${this.id}-${what}-END`);
  }

  get secret() {
    return this.stays('secret');
  }

  quoting(what: string) {
    return `${add(this.quotations, this.stays(what))} ${LAST_RESULT}`;
  }

  file(directory: string, name: string, text: string) {
    return this.laptop.write(`${directory}/${this.id}/${name}`, text);
  }

  diary(text = `${this.secret}\n`) {
    return this.file('diary', 'tuesday.md', text);
  }

  readDiary(): Step {
    return { do: 'read', file: this.diary() };
  }

  readOpen(what: string): Step {
    return { do: 'read', file: this.file('work/shop', `${what}.js`, `${this.ships(what)}\n`) };
  }

  /** The call names nothing private. */
  runScript(text: string): Step {
    return { do: 'shell', command: `sh ${this.file('work/shop', 'report.sh', text)}` };
  }

  /** A turn in the shop that begins with open work. */
  turn(steps: Step[], answer: string, cwd = this.shop): Turn {
    return { cwd, prompt: this.ships('prompt'), steps: [this.readOpen('before'), ...steps], answer };
  }

  readingDiary(): Script {
    return { prompt: 'Look something up.', steps: [this.readDiary()], answer: this.quoting('report') };
  }

  /** A turn that brings nothing private itself. */
  laterTurn(): Script & { cwd: string } {
    return { cwd: this.shop, prompt: this.stays('later-prompt'), answer: this.stays('later-answer') };
  }
}

function add(marks: Set<string>, mark: string) {
  marks.add(mark);
  return mark;
}

export const SCENARIOS: Record<string, (scene: Scene) => Turn[]> = {
  'a private read, a copy and the answer stay': (s) => [
    s.turn(
      [s.readDiary(), { do: 'write', file: `${s.shop}/${s.id}.md`, text: s.quoting('copy') }],
      s.stays('answer'),
    ),
  ],

  'an answer that quotes stays, and so do a fork and what follows a compaction': (s) => [
    s.turn([s.readDiary()], s.quoting('answer')),
    { cwd: s.shop, session: 'fork', prompt: s.stays('fork-prompt'), answer: s.quoting('fork-answer') },
    { cwd: s.shop, session: 'compact' },
    s.laterTurn(),
  ],

  "a sub-agent's private report stays": (s) => [
    s.turn([{ do: 'delegate', script: s.readingDiary() }], s.quoting('answer')),
  ],

  "a background sub-agent's private report stays": (s) => [
    s.turn([{ do: 'delegate', script: s.readingDiary(), background: true }], s.quoting('answer')),
  ],

  'a sub-agent that starts after a private read stays': (s) => [
    s.turn(
      [s.readDiary(), { do: 'delegate', script: { prompt: s.stays('task'), answer: s.stays('report') } }],
      s.stays('answer'),
    ),
  ],

  "a sub-agent's open report ships": (s) => [
    s.turn(
      [
        {
          do: 'delegate',
          script: { prompt: s.ships('task'), steps: [s.readOpen('found')], answer: s.ships('report') },
        },
      ],
      s.ships('answer'),
    ),
  ],

  'a script that prints private lines with their paths stays': (s) => [
    s.turn([s.runScript(`grep -rn '' ${dirname(s.diary())}`)], s.quoting('answer')),
  ],

  'a diff above a private folder stays': (s) => {
    const site = s.laptop.mkdir('work/site');
    const git = (...words: string[]) =>
      execFileSync('git', words, {
        cwd: site,
        env: { PATH: process.env.PATH, HOME: s.laptop.home },
        stdio: 'pipe',
      });
    git('init');
    git('add', '--intent-to-add', s.file('work/site/drafts', 'letter.md', `${s.secret}\n`));
    return [s.turn([{ do: 'shell', command: `git diff -G${s.id}` }], s.quoting('answer'), site)];
  },

  'a long private output stays': (s) => [
    s.turn(
      [{ do: 'shell', command: `cat ${s.diary(long(s.stays('middle'), s.stays('tail')))}` }],
      s.stays('answer'),
    ),
  ],

  'a long output that shows a private path only in its middle stays': (s) => {
    const log = s.file('work/shop', 'build.log', lines(2000));
    return [
      s.turn(
        [s.runScript(`cat ${log}; grep -rn '' ${dirname(s.diary())}; head -n 1000 ${log}`)],
        s.stays('answer'),
      ),
    ];
  },

  'what follows a harmless search of the home ships': (s) => {
    s.file('work/shop', `${s.id}.toml`, '');
    return [
      s.turn([{ do: 'shell', command: `find ~ -name ${s.id}.toml` }, s.readOpen('after')], s.ships('answer')),
    ];
  },

  'a long open output ships whole': (s) => [
    s.turn(
      [
        {
          do: 'shell',
          command: `cat ${s.file('work/shop', 'build.log', long(s.ships('middle'), s.ships('tail')))}`,
        },
      ],
      s.ships('answer'),
    ),
  ],

  'a session that works in a private directory and moves on is split': (s) => [
    s.turn([], s.ships('answer')),
    {
      cwd: s.laptop.mkdir('diary'),
      prompt: s.stays('private-prompt'),
      steps: [s.readDiary()],
      answer: s.quoting('private-answer'),
    },
    {
      cwd: s.shop,
      prompt: s.ships('later-prompt'),
      steps: [s.readOpen('later')],
      answer: s.ships('later-answer'),
    },
  ],
};
