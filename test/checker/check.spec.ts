import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, type Event, type Row } from '.';

const row: Row = { id: 'r', source: 'app', session: 's', cwd: '/a/b', data: { n: 1 } };

// Each takes one unit of time from `begun`, unless `more` says otherwise.
const at = (begun, event) => ({ begun, ended: begun + 1, ...event }) as Event;
const post = (begun, more = {}) => at(begun, { type: 'post', rows: [row], outcome: 'acknowledged', ...more });
const rule = (begun, target, value, more = {}) =>
  at(begun, { type: 'rule', kind: 'directory', target, class: value, outcome: 'returned', ...more });
const erase = (begun, kind, target, more = {}) =>
  at(begun, { type: 'erasure', kind, target, outcome: 'returned', ...more });
const sent = (begun, more = {}) =>
  at(begun, { type: 'delivery', sink: 'out', id: `object-${begun}`, rows: [row], ...more });
const caughtUp = (begun) => at(begun, { type: 'caught-up', sink: 'out' });
const backfill = (begun, more = {}) =>
  at(begun, { type: 'backfill', sink: 'out', outcome: 'returned', ...more });
const mark = (begun, seq, more = {}) =>
  at(begun, { type: 'watermark', sink: 'out', partition: 0, seq, ...more });
const UNKNOWN = { outcome: 'unknown' };
const END = mark(1000, 9, { head: 9 });

const kindsIn = (events: Event[], promise: 'once' | 'at-least-once' = 'once') =>
  check({ sinks: { out: promise }, events: [END, ...events] }).violations.map(({ kind }) => kind);

describe('the checker', () => {
  const touching = { rows: [{ ...row, paths: ['/c/file'] }] };
  const placeless = { rows: [{ ...row, cwd: null }] };
  const withheld = [rule(0, '/a', 'local-only'), post(10), caughtUp(20), rule(30, '/a', null)];

  it.each<[string, string, Event[]]>([
    ['lost', 'an acknowledged row never arrives', [post(10)]],
    ['lost', 'it arrives only after the sink caught up', [post(10), caughtUp(20), sent(30)]],
    ['lost', 'a rule came only after the sink caught up', [post(10), caughtUp(20), rule(30, '/a', 'ignore')]],
    ['lost', 'its rule had been lifted', [rule(0, '/a', 'local-only'), rule(5, '/a', null), post(10)]],
    ['lost', 'a deeper rule opens it', [rule(0, '/a', 'ignore'), rule(5, '/a/b', 'full'), post(10)]],
    ['lost', 'a rule covers only a namesake', [rule(0, '/a/bc', 'ignore'), post(10)]],
    ['lost', 'it came after its directory was erased', [erase(0, 'directory', '/a'), post(10)]],
    ['lost', 'an erasure had to spare it', [rule(0, '/a/b', 'full'), post(10), erase(20, 'directory', '/a')]],
    ['lost', 'a backfill leaves it out', [...withheld, backfill(40)]],
    ['invented', 'a row was never posted', [sent(10)]],
    ['invented', 'it arrives before it is posted', [sent(0), post(10)]],
    ['invented', 'it was refused', [post(10, { outcome: 'refused' }), sent(20)]],
    ['altered', 'its data differs', [post(10), sent(20, { rows: [{ ...row, data: { n: 2 } }] })]],
    ['altered', 'it has lost its directory', [post(10), sent(20, placeless)]],
    ['doubled', 'it is in two objects', [post(10), post(12), sent(20), sent(30)]],
    ['past-rule', 'a rule had returned', [post(10), rule(20, '/a', 'local-only'), sent(30)]],
    [
      'past-rule',
      'it touched a private path',
      [post(10, touching), rule(20, '/c', 'ignore'), sent(30, touching)],
    ],
    [
      'past-rule',
      'the default is closed',
      [post(10, placeless), rule(20, '/', 'ignore'), sent(30, placeless)],
    ],
    [
      'past-rule',
      'its session is private',
      [post(10), rule(20, 's', 'ignore', { kind: 'session' }), sent(30)],
    ],
    [
      'past-rule',
      'its source is private',
      [post(10), rule(20, 'app', 'ignore', { kind: 'source' }), sent(30)],
    ],
    [
      'past-rule',
      'a doubtful change was overruled',
      [post(10), rule(15, '/a', 'full', UNKNOWN), rule(20, '/a', 'ignore'), sent(30)],
    ],
    ['past-erasure', 'its directory was erased', [post(10), erase(20, 'directory', '/a'), sent(30)]],
    ['past-erasure', 'it was posted again', [post(10), erase(20, 'directory', '/a'), post(25), sent(30)]],
    ['past-erasure', 'it was unacknowledged', [post(10, UNKNOWN), erase(20, 'directory', '/a'), sent(30)]],
    ['past-erasure', 'its session was erased before it came', [erase(0, 'session', 's'), post(10), sent(20)]],
    [
      'ignored-but-sent',
      'it was ignore',
      [rule(0, '/a', 'ignore'), post(10), rule(20, '/a', null), sent(30)],
    ],
    ['sent-after-passed', 'lifting a rule sends it', [...withheld, sent(40)]],
    ['watermark-went-back', 'a later reading is lower', [mark(10, 5), mark(20, 4)]],
    ['watermark-stuck', 'a lane ends before its head', [mark(10, 2, { partition: 1, head: 3 })]],
    ['watermark-stuck', 'a lane is never compared with its head', [mark(10, 2, { partition: 1 })]],
  ])('reports %s when %s', (kind, _, events) => {
    expect(kindsIn(events)).toEqual([kind]);
  });

  it.each<[string, Event[]]>([
    ['a row that arrives once', [post(10), sent(20), caughtUp(30)]],
    ['an unacknowledged row that arrives', [post(10, UNKNOWN), sent(20)]],
    ['one that does not', [post(10, UNKNOWN)]],
    ['a delivery while a rule is being set', [post(10), rule(20, '/a', 'ignore', { ended: 40 }), sent(30)]],
    ['one that may have come first', [post(10), rule(20, '/a', 'ignore'), sent(15, { ended: 30 })]],
    ['one at the instant that the rule returns', [post(10), rule(20, '/a', 'ignore'), sent(21)]],
    ['one after a change that may have failed', [post(10), rule(20, '/a', 'ignore', UNKNOWN), sent(30)]],
    ['a row withheld by such a change', [post(10), rule(20, '/a', 'ignore', UNKNOWN)]],
    [
      'either of two changes that overlap',
      [post(10), rule(20, '/a', 'full', { ended: 25 }), rule(22, '/a', 'ignore', { ended: 27 }), sent(30)],
    ],
    [
      'a row withheld by a rule that came and went',
      [post(10), rule(20, '/a', 'ignore'), rule(30, '/a', null)],
    ],
    ['a withheld row that a backfill sends', [...withheld, backfill(40, { ended: 60 }), sent(50)]],
    ['one that a failed backfill does not', [...withheld, backfill(40, UNKNOWN)]],
    ['an erased row that never arrives', [post(10), erase(20, 'session', 's', UNKNOWN)]],
    ['a delivery during an erasure', [post(10), erase(20, 'session', 's', { ended: 40 }), sent(30)]],
    ['a row posted during an erasure', [erase(0, 'directory', '/a', { ended: 15 }), post(10), sent(20)]],
    [
      'a row that an erasure spared',
      [rule(0, '/a/b', 'full'), post(10), erase(20, 'directory', '/a'), sent(30)],
    ],
    ['readings that overlap', [mark(10, 5), mark(9, 4, { ended: 20 })]],
  ])('accepts %s', (_, events) => {
    expect(kindsIn(events)).toEqual([]);
  });

  describe('of a row that follows a read', () => {
    const read = { ...row, id: 'read', cwd: '/c', paths: ['/d/file'] };
    const fork = { ...row, session: 'fork', origins: ['s'] };
    const [reads, forks] = [{ rows: [read] }, { rows: [fork] }];
    const closed = rule(0, '/d', 'local-only');
    const exposed = [closed, post(5, reads), post(10)];
    const ignored = [rule(0, '/d', 'ignore'), post(5, reads)];

    it.each<[string, Event[]]>([
      ['in a later request', exposed],
      ['later in the same one', [closed, post(10, { rows: [read, row] })]],
      ['before the rule came', [post(5, reads), post(10), rule(15, '/d', 'local-only')]],
      ['that was ignored', [...ignored, post(10)]],
      ['that was erased', [post(5, reads), post(10), erase(15, 'directory', '/d')]],
      ['whose own directory was erased', [...exposed, erase(15, 'directory', '/c')]],
    ])('reports its delivery, and not its absence: %s', (_, events) => {
      expect([kindsIn([...events, sent(30)]), kindsIn(events)]).toEqual([['past-exposure'], []]);
    });

    it.each<[string, Event[]]>([
      ['it came in an earlier request', [closed, post(10), post(15, reads)]],
      ['it came earlier in the same one', [closed, post(10, { rows: [row, read] })]],
      ['it only came again', [closed, post(10), post(15, { rows: [read, row] })]],
      ['the read was refused', [closed, post(5, { ...reads, outcome: 'refused' }), post(10)]],
      ['the read was in another session', [closed, post(5, { rows: [{ ...read, session: 't' }] }), post(10)]],
      ['the read was in a private directory', [rule(0, '/c', 'local-only'), ...exposed]],
      ['the rule was lifted', [...ignored, rule(7, '/d', null), post(10)]],
    ])('reports its absence, and not its delivery, when %s', (_, events) => {
      expect([kindsIn(events), kindsIn([...events, sent(30)])]).toEqual([['lost'], []]);
    });

    it.each<[string, Event[]]>([
      [
        'it was ignored after an erasure',
        [erase(-5, 'directory', '/d'), ...ignored, rule(7, '/d', null), post(10)],
      ],
      ['the requests overlap', [closed, post(5, { ...reads, ended: 12 }), post(10)]],
      ['the read may not have been stored', [closed, post(5, { ...reads, ...UNKNOWN }), post(10)]],
    ])('accepts either when %s', (_, events) => {
      expect([kindsIn(events), kindsIn([...events, sent(30)])]).toEqual([[], []]);
    });

    it('holds a later fork to the same, and counts it', () => {
      const events = [closed, post(5, reads), post(10, forks), END];
      expect(kindsIn([...events, sent(30, forks)])).toEqual(['past-exposure']);
      expect(check({ sinks: { out: 'once' }, events }).rows).toMatchObject({ withheld: 2, exposed: 1 });
    });
  });

  it('lets a sink that promises less see a row again, but not twice in one delivery', () => {
    expect(kindsIn([post(10), sent(20), sent(30)], 'at-least-once')).toEqual([]);
    expect(kindsIn([post(10), sent(20, { rows: [row, row] })], 'at-least-once')).toEqual(['doubled']);
  });

  it('reports an id that stands for two different deliveries', () => {
    const rows = [row, { ...row, id: 'other' }];
    const events = [post(10, { rows }), sent(20, { id: 'same' }), sent(30, { id: 'same', rows })];
    expect(kindsIn(events, 'at-least-once')).toEqual(['id-reused']);
  });

  it("reports a copy of an erased row that the erasure's record leaves out", () => {
    const events = [post(10), sent(20), erase(30, 'directory', '/a'), END];
    const given = (copies: string[]) => check({ sinks: { out: 'once' }, events, copies }).violations;
    expect(given([])).toMatchObject([{ kind: 'copy-unlisted' }]);
    expect(given(['object-20'])).toEqual([]);
  });

  it('passes no sink that was not watched', () => {
    expect(check({ sinks: { out: 'once' }, events: [] }).violations).toMatchObject([
      { kind: 'watermark-stuck' },
    ]);
    expect(() => check({ sinks: {}, events: [END] })).toThrow('does not list the sink out');
  });

  it('counts what it put to the test', () => {
    const rows = [row, { ...row, id: 'private', cwd: '/c' }];
    const events = [rule(0, '/c', 'local-only'), post(10, { rows }), sent(20), END];
    expect(check({ sinks: { out: 'once' }, events }).rows).toEqual({
      owed: 1,
      withheld: 1,
      exposed: 0,
      arrived: 1,
    });
  });

  it('imports nothing of the product', () => {
    const sources = readdirSync(__dirname).map((name) => readFileSync(join(__dirname, name), 'utf8'));
    const imported = sources.flatMap((source) => source.match(/(?<= from ')[^'\n]+(?=';)/g) ?? []);
    expect(imported).toContain('./rules');
    expect(imported.filter((name) => !/^(node:|\.$|\.\/)/.test(name))).toEqual([]);
  });
});
