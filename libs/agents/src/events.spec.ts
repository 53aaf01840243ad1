import fc from 'fast-check';
import { z } from 'zod';
import { CLIENTS } from './clients';
import { ACTIONS } from './events';
import { isObject } from './json';
import { USAGE_KINDS } from './usage';

const text = z.string();
const words = text.regex(/\S/);
const event = (kinds: string[], members: object) =>
  z.strictObject({ kind: z.enum(kinds), agent: text.optional(), ...members });
const image = event(['image'], { type: text.startsWith('image/'), base64: text.min(1) });
const CONVERSATION_EVENT = z.union([
  event(['prompt', 'reply', 'thinking'], {
    text: words,
    typed: text.optional(),
    copy: z.enum(['model', 'screen']).optional(),
  }),
  event(['note'], { label: text.min(1), text }),
  image,
  event(['call'], { id: text, name: text, action: z.enum(ACTIONS), input: z.unknown() }),
  event(['result'], { id: text, failed: z.boolean(), content: z.array(z.union([text, image])) }),
  event(['compaction'], { text }),
  event(['title'], { text: text.min(1), by: z.enum(['user', 'model']) }),
]);
const count = z.int().nonnegative();
const USAGE_MEMBERS = {
  id: text.optional(),
  link: text.optional(),
  beganMs: count.optional(),
  model: text.min(1).optional(),
  tokens: z.strictObject({ input: count, output: count, cacheRead: count, cacheWrite: count }).optional(),
};

/** The value, with some of its members at any depth missing or replaced by any JSON. */
function damaged(value: unknown): fc.Arbitrary<unknown> {
  const whole = Array.isArray(value)
    ? fc.tuple(...value.map(damaged))
    : isObject(value)
      ? fc.record(Object.fromEntries(Object.entries(value).map(([name, member]) => [name, damaged(member)])))
      : fc.constant(value);
  return fc.oneof({ arbitrary: whole, weight: 8 }, fc.jsonValue({ maxDepth: 2 }), fc.constant(undefined));
}

/** Copies of the value, in each of which one member at some depth is replaced. */
function withEachMember(value: unknown, replacement: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, member]) =>
    [replacement, ...withEachMember(member, replacement)].map((changed) =>
      Object.assign(Array.isArray(value) ? [] : {}, value, { [name]: changed }),
    ),
  );
}

const HUGE = {
  'a long blank text': () => ' '.repeat(2 ** 20),
  'a text of millions of tags': () => '<ide_a></ide_a>'.repeat(2 ** 21),
  'a text of unclosed tags': () => '<command-name>'.repeat(2 ** 16),
  'a long list': () => Array.from({ length: 2 ** 17 }, () => ''),
  'a deep list': () => JSON.parse(`${'['.repeat(2 ** 14)}${']'.repeat(2 ** 14)}`),
};

describe.each(CLIENTS)('the events of $name', ({ source, conversation, usage }) => {
  const { STORY } = jest.requireActual(`./${source}/story.fixture`);

  it('tell the story in order', () => {
    expect(STORY.flatMap((line) => conversation.eventsOf(line))).toMatchObject([
      { kind: 'note', text: expect.stringContaining('Be brief') },
      { kind: 'prompt', text: 'Run the tests' },
      { kind: 'thinking', text: 'Which ones?' },
      { kind: 'call', id: 'c', action: 'shell' },
      { kind: 'result', id: 'c', failed: true, content: [expect.stringContaining('1 failed')] },
      { kind: 'reply', text: 'One fails' },
      { kind: 'title', text: 'Tests', by: 'user' },
    ]);
  });

  it('name the model, and give counts that do not overlap', () => {
    const events = STORY.flatMap((line) => usage.eventsOf(line, 'session') ?? []);
    expect(events.flatMap(({ model }) => model ?? [])).toEqual(['small']);
    expect(events.flatMap(({ tokens }) => tokens ?? [])).toEqual([
      { input: 1, output: 20, cacheRead: 300, cacheWrite: 4000 },
    ]);
  });

  it('are well formed for any line, and leave it as it was', () => {
    const usageEvent = event([...USAGE_KINDS[usage.counting]], USAGE_MEMBERS);
    const lines = fc.oneof(fc.dictionary(fc.string(), fc.jsonValue()), ...STORY.map(damaged));
    const property = fc.property(lines.filter(isObject), (line) => {
      const before = JSON.stringify(line);
      z.array(CONVERSATION_EVENT).parse(conversation.eventsOf(line));
      z.array(usageEvent).optional().parse(usage.eventsOf(line, 'session'));
      expect(JSON.stringify(line)).toBe(before);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  it.each(Object.keys(HUGE))('take %s in place of any member', (name) => {
    const huge = HUGE[name]();
    const lines = STORY.flatMap((line) => withEachMember(line, huge));
    expect(lines.length).toBeGreaterThan(STORY.length);
    for (const line of lines) {
      expect(() => conversation.eventsOf(line)).not.toThrow();
      expect(() => usage.eventsOf(line, 'session')).not.toThrow();
    }
  });
});

it('keeps the order in which stored summaries number the kinds of usage', () => {
  expect(Object.values(USAGE_KINDS).flat().join(' ')).toMatch(
    /^reply copy advice prompt result start fork header turn count total response\b/,
  );
});
