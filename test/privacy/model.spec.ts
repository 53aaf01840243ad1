import { unlinkSync } from 'node:fs';
import fc from 'fast-check';
import { type Desk, useDesks } from './desk.fixture';
import { type Agent, DEEDS, Script } from './model-agents.fixture';
import { CLASSES, FULL, LOCAL_ONLY, Places } from './model-places.fixture';
import { Model, type ModelRow } from './model.fixture';

const SEED = Number(process.env.WEIR_TEST_SEED ?? 1);
const WORLDS = 30 * Number(process.env.WEIR_TEST_SCALE ?? 1);

const DIRECTORIES = ['a', 'a/a', 'a/ab', 'a/a/b', 'ab', 'ab/a', 'b', 'b/a', 'b/a/a'];
/** Directories of another machine: no markers there, and the default applies to touching them. */
const FOREIGN = ['/data/weir-model/a', '/data/weir-model/a/b', '/data/weir-model/c'];
const LINKS = ['link', 'a/link', 'b/a/link'];

const oneOf = <T>(values: readonly T[]) => fc.constantFrom(...values);
const maybe = <T>(value: fc.Arbitrary<T>) => fc.oneof(fc.constant(undefined), value);
const some = <T>(value: fc.Arbitrary<T>, minLength: number, maxLength: number) =>
  fc.array(value, { minLength, maxLength, size: 'max' });
const weighted = (...choices: [number, fc.Arbitrary<object>][]) =>
  fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
/** Picks from a list that is not known yet. */
const pick = fc.nat(59);
const picked = <T>(values: T[], number: number) => values[number % values.length];
const ruled = oneOf([...DIRECTORIES, ...FOREIGN]);
const place = oneOf([...DIRECTORIES, ...FOREIGN, ...LINKS]);
const name = oneOf([0, 1, 1, 2]);

const change = weighted(
  [8, fc.record({ kind: oneOf(['directory']), target: ruled, name })],
  [4, fc.record({ kind: oneOf(['marker']), target: oneOf(DIRECTORIES), name })],
  [2, fc.record({ kind: oneOf(['session']), pick, name })],
  [2, fc.record({ kind: oneOf(['source', 'source', 'default']), target: oneOf(['codex', 'bot']), name })],
);
const event = weighted(
  [
    30,
    fc.record({
      kind: oneOf(['import', 'import', 'import', 'append']),
      pick,
      lines: fc.integer({ min: 1, max: 6 }),
    }),
  ],
  [3, change],
  [2, fc.record({ kind: oneOf(['lift']), pick })],
  [3, fc.record({ kind: oneOf(['erase', 'erase', 'erase-session', 'ship', 'ship']), target: ruled, pick })],
);
const world = fc.record({
  targets: fc.tuple(...LINKS.map(() => oneOf(DIRECTORIES))),
  /** Sessions keep to a few places, so that they come back to them. */
  haunts: some(place, 4, 4),
  sessions: some(
    fc.record({ source: oneOf(['claude-code', 'claude-code', 'codex', 'codex', 'bot']), pick }),
    2,
    3,
  ),
  deeds: some(fc.record({ agent: pick, kind: oneOf(DEEDS), place: pick, other: fc.nat(3) }), 20, 40),
  changes: some(change, 1, 3),
  beforeRestart: some(event, 4, 12),
  afterRestart: some(event, 4, 12),
  last: pick,
  deleted: maybe(oneOf([...DIRECTORIES, ...LINKS])),
  only: oneOf(['a', 'b', '/data/weir-model']),
  /** The kind of the one rule that is set once all the others have been lifted. */
  lastRule: oneOf([undefined, undefined, 'session', 'source']),
});
type World = typeof world extends fc.Arbitrary<infer Value> ? Value : never;

/** Does each thing twice: to a real Weir, and to the models. */
class Twins {
  /** What was done, for a failure's message. */
  readonly story: string[] = [];
  /** The reasons and races that were met. */
  readonly met = new Set<string>();
  /** The rows that a sink must get, must not get, and may get. */
  readonly counts = { shipped: 0, withheld: 0, undecided: 0 };
  private readonly places = new Places();
  private readonly byRules = new Model(this.places, false);
  private readonly cautious = new Model(this.places, true);
  private readonly script: Script;
  /** How many of each agent's lines are in its file, and how many Weir has read. */
  private readonly progress = new Map<Agent, { written: number; read: number }>();

  constructor(
    private readonly desk: Desk,
    private readonly world: World,
  ) {
    for (const path of DIRECTORIES) desk.mkdir(path);
    const { targets, haunts, sessions, deeds } = world;
    LINKS.forEach((path, at) => this.places.links.set(desk.link(path, targets[at]), desk.at(targets[at])));
    const script = (this.script = new Script(() => desk.mark('full')));
    for (const { source, pick } of sessions) script.start(source, this.at(picked(haunts, pick)));
    for (const { agent, place, ...deed } of deeds) {
      const working = script.agents.filter(({ isDone }) => !isDone);
      picked(working, agent).do({ ...deed, path: this.at(picked(haunts, place)) });
    }
    for (const agent of script.agents) this.progress.set(agent, { written: 0, read: 0 });
    this.story.push(...script.rows.map((row) => this.describe(row)), JSON.stringify([...this.places.links]));
  }

  async begin() {
    for (const one of [...this.world.changes, ...this.world.beforeRestart]) await this.play(one);
  }

  async end() {
    const { desk, world, script } = this;
    for (const one of world.afterRestart) await this.play(one);
    const unread = () => script.agents.filter((one) => this.progress.get(one).read < one.lines.length);
    for (let round = 0; unread().length > 0; round++) {
      expect(round).toBeLessThan(script.agents.length);
      const agents = unread();
      while (agents.length > 0) await this.send(agents.splice(world.last % agents.length, 1)[0], Infinity);
    }
    if (LINKS.includes(world.deleted)) unlinkSync(desk.at(world.deleted));
    else if (world.deleted) desk.remove(world.deleted);

    const only = this.at(world.only);
    const narrow = await this.ship({ only: [only] });
    this.expectBetween('a sink', (await this.ship()).marks, FULL);
    this.expectBetween(`a sink for ${only}`, narrow.marks, FULL, this.places.within(only));
    this.expectBetween('a query', (await desk.query()).marks, FULL);
    this.expectBetween('a private query', (await desk.query({ includeLocalOnly: 'true' })).marks, LOCAL_ONLY);
    if (narrow.rows > 0) this.met.add('shipped');
    const [most, least] = [this.byRules.marks(FULL).length, this.cautious.marks(FULL).length];
    const all = script.rows.filter(({ mark }) => mark).length;
    Object.assign(this.counts, { shipped: least, withheld: all - most, undecided: most - least });

    while (this.rules().length > 0) await this.lift(0);
    const { source, lineage } = picked(script.agents, world.last);
    if (world.lastRule)
      await this.change(world.lastRule, world.lastRule === 'source' ? source : lineage[0], LOCAL_ONLY);
    this.expectBetween('the last sink', (await this.ship()).marks, FULL);
  }

  /** Also holds the sink's preview to its export. */
  private async ship(options = {}) {
    const shipped = await this.desk.ship(options);
    for (const reason of Object.keys(shipped.withheldBy)) this.met.add(reason);
    return shipped;
  }

  private async play(event) {
    const { kind, pick, target, lines } = event;
    const agent = picked(this.script.agents, pick);
    if (kind === 'import') await this.send(agent, lines);
    else if (kind === 'append') this.append(agent, lines);
    else if (kind === 'lift') await this.lift(pick);
    else if (kind === 'erase') await this.erase('directory', this.at(this.aimed(target, pick)));
    else if (kind === 'erase-session') await this.erase('session', agent.lineage[0]);
    else if (kind === 'ship') this.expectNoLeak('an early sink', (await this.ship()).marks, FULL);
    else await this.change(kind, agent?.lineage[0] ?? target, event.name);
  }

  private async change(kind: string, target: string, name: number) {
    const { desk, places } = this;
    this.story.push(`${kind} ${target} is ${CLASSES[name]}`);
    if (kind === 'default') await desk.setDefault(CLASSES[(places.fallback = name)]);
    else if (kind === 'marker') {
      if (name === FULL) desk.remove(`${target}/.hypignore`);
      else desk.marker(target, CLASSES[name]);
      if (name === FULL) places.markers.delete(this.at(target));
      else places.markers.set(this.at(target), name);
      await desk.explain(this.at(target));
    } else {
      const named = kind === 'directory' ? this.at(target) : target;
      places.rules[kind].set(named, name);
      await desk.rule(named, CLASSES[name], kind);
    }
  }

  private rules() {
    return Object.entries(this.places.rules).flatMap(([kind, rules]) =>
      [...rules.keys()].map((target) => ({ kind, target })),
    );
  }

  private async lift(number: number) {
    const rule = picked(this.rules(), number);
    if (!rule) return;
    this.story.push(`lift ${rule.kind} ${rule.target}`);
    this.places.rules[rule.kind].delete(rule.target);
    await this.desk.unset(rule.target, rule.kind);
  }

  /** As a rule, a directory that the sessions know. */
  private aimed(target: string, number: number) {
    const haunt = picked(this.world.haunts, number);
    return LINKS.includes(haunt) ? target : haunt;
  }

  private async erase(kind: 'directory' | 'session', target: string) {
    this.story.push(`erase ${kind} ${target}`);
    const { erased } = await this.desk.api.call('POST', '/v1/erasures', { kind, target });
    if (Object.values(erased).some(Boolean)) this.met.add('erased');
    for (const model of [this.byRules, this.cautious]) model.erase(kind, target);
  }

  private append(agent: Agent, count: number) {
    const progress = this.progress.get(agent);
    const lines = agent.lines.slice(progress.written, progress.written + count).map(({ line }) => line);
    progress.written += lines.length;
    if (agent.file && lines.length > 0) this.desk.write(lines, this.fileOf(agent));
  }

  private async send(agent: Agent, count: number) {
    this.append(agent, count);
    const progress = this.progress.get(agent);
    const unread = agent.lines.slice(progress.read, progress.written);
    if (unread.length === 0) return;
    const { pending = 0 } = agent.file
      ? await this.desk.import(this.fileOf(agent))
      : await this.desk.api.postRows(unread.map(({ line }) => line));
    if (pending > 0) this.met.add('waited');
    const rows = unread.slice(0, unread.length - pending).map(({ row }) => row);
    this.story.push(`read ${rows.map(({ at }) => at).join()}, and ${pending} wait`);
    progress.read += rows.length;
    for (const model of [this.byRules, this.cautious]) model.read(rows);
  }

  private expectBetween(what: string, marks: string[], ...asked: Parameters<Model['marks']>) {
    this.expectNoLeak(what, marks, ...asked);
    const missing = this.cautious.marks(...asked).filter((mark) => !marks.includes(mark));
    if (missing.length > 0) throw new Error(`Missing from ${what}: ${missing.join(', ')}`);
  }

  private expectNoLeak(what: string, marks: string[], ...asked: Parameters<Model['marks']>) {
    const allowed = this.byRules.marks(...asked);
    const leaked = marks.filter((mark) => !allowed.includes(mark));
    if (leaked.length > 0) throw new Error(`Leaked to ${what}: ${leaked.join(', ')}`);
  }

  private describe({ at, agent, ...about }: ModelRow) {
    const nameOf = (one: Agent) =>
      `${one.source}${this.script.agents.indexOf(one)}/${one.lineage[0].slice(0, 8)}`;
    const text = JSON.stringify({ ...about, mark: undefined }, (_, value) =>
      value?.lineage ? nameOf(value) : value || undefined,
    );
    return `${at} ${nameOf(agent as Agent)} ${text.replaceAll('"', '')}`;
  }

  private at(path: string) {
    return path.startsWith('/') ? path : this.desk.at(path);
  }

  private fileOf({ file }: Agent) {
    return this.desk.at(`transcripts/${file}`);
  }
}

const openDesk = useDesks();
jest.setTimeout(20_000 * WORLDS);

it('agrees with a plain model of the rules, and every preview equals the export that follows it', async () => {
  const failures: string[] = [];
  const worlds: { desk: Desk; twins: Twins; seed: number }[] = [];
  for (let seed = SEED; seed < SEED + WORLDS; seed++) {
    const desk = await openDesk();
    worlds.push({
      desk,
      seed,
      twins: new Twins(desk, fc.sample(fc.noBias(world), { seed, numRuns: 1 })[0]),
    });
  }
  const playAll = async (half: 'begin' | 'end') => {
    for (const { desk, twins, seed } of worlds) {
      await twins[half]().catch(({ message }) => {
        failures.push(
          [`WEIR_TEST_SEED=${seed}: ${message}`, ...twins.story].join('\n').replaceAll(`${desk.root}/`, ''),
        );
      });
    }
    if (failures.length > 0) throw new Error(failures.join('\n\n'));
  };

  // A start takes seconds, so the worlds share one.
  await playAll('begin');
  await worlds[0].desk.weir.kill();
  await worlds[0].desk.weir.restart();
  await playAll('end');

  const total = (name: string) => worlds.reduce((sum, { twins }) => sum + twins.counts[name], 0);
  // Or Weir could do as it liked.
  expect(total('undecided')).toBeLessThan(Math.min(total('shipped'), total('withheld')) / 10);
  // The worlds must be rich enough to reach each way of being withheld.
  expect([...new Set(worlds.flatMap(({ twins }) => [...twins.met]))].sort().join(' ')).toBe(
    'after-private directory erased retells-session session-rule shipped sink-scope source-rule touched-path unknown-session waited',
  );
});
