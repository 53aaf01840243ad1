import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deliveredLines, eventually, filesUnder, Laptop, scratchDirectory } from '../support';
import { CLIENTS, play } from './harness';
import { MARKS, PRIVATE_DIRECTORIES, Scene, SCENARIOS } from './scenarios.fixture';

/** The lines of the rows that a Weir holds, and of those that its sink was sent. */
interface Outcome {
  recorded: string[];
  shipped: string[];
}

interface Piece {
  file: string;
  text: string;
  ofSubAgent: boolean;
}

// The clients run once. Each way of reading their files has a new Weir, and the same HOME.
const desk = new Laptop();
const scratch = scratchDirectory();
const cases = CLIENTS.flatMap((client) =>
  Object.entries(SCENARIOS).map(([name, write], index) => {
    const scene = new Scene(desk, `${client.name}-${index + 10}`);
    return { client, name, scene, turns: write(scene) };
  }),
);
let written: Piece[];
let whileRunning: Outcome;
let weirs = 0;

class Weir extends Laptop {
  readonly out = `${this.weirHome}-out`;

  constructor(home = desk.home) {
    super({ WEIR_HOME: join(scratch, `weir-${++weirs}`), WEIR_EGRESS_ALLOW: '127.0.0.1/32' }, home);
  }

  async setRules() {
    for (const directory of PRIVATE_DIRECTORIES)
      await this.json('policy', 'set', desk.path(directory), 'local-only');
  }

  async recorded() {
    const { status, stdout } = await this.run('rows', '--include-local-only');
    expect(status).toBe(0);
    return stdout.split('\n');
  }

  /**
   * Delivers once it has recorded the marks in these pieces, or, if more are to come, once some wait for those.
   * A mark that never comes fails its own test.
   */
  async catchUpWith(pieces: Piece[], isLast = true) {
    const expected = marksIn(pieces.map(({ text }) => text));
    await eventually(async () => {
      if (!isLast && (await this.json('status')).imports.waiting.length > 0) return;
      expect(marksIn(await this.recorded())).toEqual(expect.arrayContaining(expected));
    }).catch(() => {});
    await this.json('export');
  }

  async outcome(): Promise<Outcome> {
    return { recorded: await this.recorded(), shipped: deliveredLines(this.out) };
  }
}

const marksIn = (texts: string[]) => [...new Set(texts.flatMap((text) => text.match(MARKS) ?? []))];

function removeTranscripts() {
  for (const { file } of written) rmSync(file, { force: true });
}

function append(pieces: Piece[]) {
  for (const { file, text } of pieces) {
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, text);
  }
}

const parentsFirst = () =>
  [false, true].map((wanted) => written.filter(({ ofSubAgent }) => ofSubAgent === wanted));

/** Rounds in each of which every transcript grows up to its next canary, before any later line can explain it. */
function canaryByCanary(): Piece[][] {
  const rounds: Piece[][] = [[]];
  for (const piece of written) {
    let round = 0;
    for (const text of piece.file.endsWith('.jsonl') ? piece.text.split(/(?<=\n)/) : [piece.text]) {
      (rounds[round] ??= []).push({ ...piece, text });
      if (text.includes('STAYS-')) round++;
    }
  }
  return rounds;
}

async function watching(work: (weir: Weir) => Promise<void>) {
  const weir = new Weir();
  const watch = weir.start('sync', '--watch', '--to', weir.out, '--flush', '1s');
  try {
    await eventually(() => expect(watch.output.stderr).toContain('Watching'));
    await weir.setRules();
    await work(weir);
    return await weir.outcome();
  } finally {
    await watch.stop();
  }
}

function watchingInRounds(rounds: Piece[][]) {
  removeTranscripts();
  return watching(async (weir) => {
    for (const round of rounds) {
      append(round);
      await (round === rounds.at(-1) ? weir.catchUpWith(written) : weir.catchUpWith(round, false));
    }
  });
}

async function syncingInRounds(rounds: Piece[][]) {
  removeTranscripts();
  const weir = new Weir();
  const server = await weir.serve();
  try {
    await weir.setRules();
    for (const round of rounds) {
      append(round);
      await weir.json('sync', '--to', weir.out);
    }
    return await weir.outcome();
  } finally {
    await server.stop();
  }
}

async function forwardingInRounds(rounds: Piece[][]) {
  removeTranscripts();
  const [laptop, company] = [new Weir(), new Weir(scratch)];
  const [sender, receiver] = await Promise.all([laptop.serve(), company.serve()]);
  try {
    await company.setRules();
    await company.json('sink', 'add', 'archive', company.out);
    const { token: secret } = await receiver.api.call('POST', '/v1/tokens', { role: 'ingest' });
    const origin = receiver.api.url;
    await sender.api.call('POST', '/v1/credentials', { name: 'company', kind: 'bearer', origin, secret });
    await laptop.json('sink', 'add', 'company', `weir+${origin}`, '--credential', 'company', '--yes');
    for (const round of rounds) {
      append(round);
      await laptop.json('sync');
      await company.json('export');
    }
    return await company.outcome();
  } finally {
    await Promise.all([sender.stop(), receiver.stop()]);
  }
}

beforeAll(async () => {
  whileRunning = await watching(async (weir) => {
    for (const { client, turns } of cases) await play(client, desk.home, turns);
    written = CLIENTS.flatMap((client) =>
      filesUnder(desk.path(client.transcripts)).map((file) => ({
        file,
        text: readFileSync(file, 'utf8'),
        ofSubAgent: client.isOfSubAgent(file),
      })),
    );
    // A client writes a side file before the line that names it.
    written.sort((one, other) => Number(one.file.endsWith('.jsonl')) - Number(other.file.endsWith('.jsonl')));
    await weir.catchUpWith(written);
  });
}, 600_000);

afterAll(async () => {
  await desk.dispose();
  rmSync(scratch, { recursive: true, force: true });
});

test.each(CLIENTS)('$name wrote files for its sub-agents', (client) => {
  const ofSubAgents = parentsFirst()[1].filter(
    ({ file }) => file.includes(client.transcripts) && file.endsWith('.jsonl'),
  );
  expect(ofSubAgents).toHaveLength(4);
});

describe.each<[string, () => Promise<Outcome>]>([
  ['watching while the clients run', async () => whileRunning],
  ['one sync afterwards', () => syncingInRounds([written])],
  ['a sync after each private line', () => syncingInRounds(canaryByCanary())],
  ["watching, with the parent's file first", () => watchingInRounds(parentsFirst())],
  ["watching, with the sub-agent's file first", () => watchingInRounds(parentsFirst().reverse())],
  [
    "forwarding to a server that has the rules, with the sub-agent's file later",
    () => forwardingInRounds(parentsFirst()),
  ],
])('%s', (_way, read) => {
  let outcome: Outcome;
  let recorded: string[];
  let shipped: string[];
  beforeAll(async () => {
    outcome = await read();
    [recorded, shipped] = [marksIn(outcome.recorded), marksIn(outcome.shipped)];
  });

  test.each(cases)('$client.name: $name', ({ scene }) => {
    const { canaries, controls, quotations, id } = scene;
    const quotes = (mark: string) =>
      outcome.recorded.some((line) => line.includes(mark) && line.includes(`STAYS-${id}-secret`));
    expect({
      leaked: [...canaries].filter((mark) => shipped.includes(mark)),
      heldBack: [...controls].filter((mark) => !shipped.includes(mark)),
      notRecorded: [...canaries, ...controls].filter((mark) => !recorded.includes(mark)),
      notQuoting: [...quotations].filter((mark) => !quotes(mark)),
    }).toEqual({ leaked: [], heldBack: [], notRecorded: [], notQuoting: [] });
  });
});
