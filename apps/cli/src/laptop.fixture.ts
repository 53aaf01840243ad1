import { claudeSession, eventually, jsonLines, Laptop } from '../../../test/support';

export * from '../../../test/support';

/** Gives each test a machine of its own, and ends whatever the test left running on it. */
export function useLaptop(assign: (laptop: Laptop) => void) {
  let laptop: Laptop;
  const started: ReturnType<Laptop['start']>[] = [];
  beforeEach(() => {
    laptop = new Laptop();
    const start = laptop.start.bind(laptop);
    laptop.start = (...args) => started[started.push(start(...args)) - 1];
    assign(laptop);
  });
  afterEach(async () => {
    for (const { child } of started) child.stdout.resume();
    await Promise.all(started.splice(0).map((command) => command.stop('SIGKILL')));
    await laptop.dispose();
  });
}

export function transcript(...texts: string[]) {
  const session = claudeSession();
  return jsonLines(texts.map((text) => session.user('/work/shop', text)));
}

/** Starts `weir rows` with more to print than pipes hold, and leaves it stuck in the middle. */
export async function stuckReader(laptop: Laptop) {
  const reader = laptop.start('rows');
  reader.child.stdout.once('data', () => reader.child.stdout.pause());
  await eventually(() => expect(reader.output.stdout).not.toBe(''));
  return { ...reader, finish: () => (reader.child.stdout.resume(), reader.ended) };
}

export async function importManyRows(laptop: Laptop) {
  const texts = Array.from({ length: 3000 }, (_, row) => `${row} ${'words '.repeat(2000)}`);
  return (await laptop.json('import', laptop.write('many.jsonl', transcript(...texts)))).rows;
}
