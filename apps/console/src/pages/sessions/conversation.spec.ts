import fc from 'fast-check';
import { conversationOf } from './conversation';
import { argumentsOf, subjectOf } from './call-arguments';

const PRIVATE = { class: 'local-only', reason: 'touched-path', path: '/diary' };

const entry = (source, data, withheld = null) => ({
  line: JSON.stringify({ source, type: data?.type, data }),
  withheld,
});
const claude = (type, content, more = {}, withheld = null) =>
  entry('claude-code', { type, message: { content }, ...more }, withheld);
const codex = (type, payload) => entry('codex', { type, payload });
const item = (role, text) =>
  codex('response_item', { type: 'message', role, content: [{ type: 'input_text', text }] });
const event = (type, message) => codex('event_msg', { type, message });
const call = (id) => claude('assistant', [{ type: 'tool_use', id, name: 'Read', input: { file_path: id } }]);
const result = (id, content, withheld = null) =>
  claude('user', [{ type: 'tool_result', tool_use_id: id, content }], {}, withheld);

const itemsOf = (entries) => conversationOf(entries).flatMap((group) => group.items ?? []);
const eventsOf = (entries) => itemsOf(entries).flatMap(({ event }) => event ?? []);
const said = (entries) => eventsOf(entries).map(({ kind, text }) => `${kind}: ${text}`);

describe('Claude Code', () => {
  it('tells prompts, thinking and replies from what the client adds', () => {
    const entries = [
      claude('user', 'Caveat', { isMeta: true }),
      claude('user', [
        { type: 'text', text: '<system-reminder>x</system-reminder>' },
        { type: 'text', text: '<b>Fix it' },
      ]),
      claude('assistant', [
        { type: 'thinking', thinking: 'Hm' },
        { type: 'text', text: 'Done' },
      ]),
      entry('claude-code', { type: 'system', subtype: 'compact_boundary' }),
      claude('user', 'Earlier on', { isCompactSummary: true }),
    ];
    expect(said(entries)).toEqual([
      'note: Caveat',
      'note: <system-reminder>x</system-reminder>',
      'prompt: <b>Fix it',
      'thinking: Hm',
      'reply: Done',
      'compaction: ',
      'note: Earlier on',
    ]);
  });

  it('shows a slash command as it was typed', () => {
    const tags = '<command-name>/model</command-name>\n <command-args>large</command-args>';
    expect(said([claude('user', tags), claude('user', `${tags} and more`)])).toEqual([
      'prompt: /model large',
      `prompt: ${tags} and more`,
    ]);
  });

  it('puts each result with its call, in whatever order they come', () => {
    const items = itemsOf([call('a'), call('b'), result('b', 'B'), result('a', 'A'), result('a', 'again')]);
    expect(items.map(({ event, answer }) => [event.kind, answer?.result.content])).toEqual([
      ['call', ['A']],
      ['call', ['B']],
      ['result', undefined],
    ]);
  });

  it('keeps a withheld result apart from a call that is sent', () => {
    const [sent, withheld] = conversationOf([call('a'), result('a', 'secret', PRIVATE)]);
    expect(JSON.stringify(sent)).not.toContain('secret');
    expect(withheld).toMatchObject({ withheld: PRIVATE, items: [{ event: { content: ['secret'] } }] });
  });

  it.each([
    ['image', { type: 'base64', media_type: 'image/png', data: 'AAAA' }],
    ['note', { type: 'base64', media_type: 'image/svg+xml', data: 'AAAA' }],
    ['note', { type: 'url', media_type: 'image/png', url: 'https://example.test/a.png' }],
  ])('makes an %s of %j', (kind, source) => {
    expect(eventsOf([claude('user', [{ type: 'image', source }])])).toMatchObject([{ kind }]);
  });
});

describe('Codex', () => {
  it('shows text once, whichever copy comes first', () => {
    const completed = codex('event_msg', {
      type: 'item_completed',
      item: { type: 'AgentMessage', content: [{ type: 'Text', text: 'Bye' }] },
    });
    const entries = [
      item('user', 'Hi'),
      event('user_message', 'Hi'),
      event('agent_message', 'Hello'),
      item('assistant', 'Hello'),
      completed,
      item('assistant', 'Bye'),
    ];
    expect(said(entries)).toEqual(['prompt: Hi', 'reply: Hello', 'reply: Bye']);
  });

  it('shows twice what was said twice, and what has only one copy', () => {
    const yes = [item('user', 'yes'), event('user_message', 'yes')];
    const replayed = event('agent_message', 'ok');
    expect(said([replayed, replayed, ...yes, ...yes])).toEqual([
      'reply: ok',
      'reply: ok',
      'prompt: yes',
      'prompt: yes',
    ]);
  });

  it('reads the bare items of the legacy format', () => {
    const [thinking, { event, answer }] = itemsOf([
      entry('codex', { type: 'reasoning', summary: [{ type: 'summary_text', text: 'Plan' }], content: null }),
      entry('codex', {
        type: 'function_call',
        name: 'shell',
        call_id: 'c',
        arguments: '{"workdir":"/a","cmd":"ls"}',
      }),
      entry('codex', { type: 'function_call_output', call_id: 'c', output: 'a.txt' }),
    ]);
    expect(thinking.event).toMatchObject({ kind: 'thinking', text: 'Plan' });
    expect([subjectOf(event), argumentsOf(event), answer.result.content]).toEqual([
      'ls',
      [
        ['workdir', '/a'],
        ['cmd', 'ls'],
      ],
      ['a.txt'],
    ]);
  });

  it.each([
    ['image', 'data:image/jpeg;base64,AAAA'],
    ['note', 'data:text/html;base64,AAAA'],
    ['note', 'https://example.test/a.png'],
  ])('makes an %s of %s', (kind, image_url) => {
    const content = [{ type: 'input_image', image_url }];
    expect(eventsOf([codex('response_item', { type: 'message', role: 'user', content })])).toMatchObject([
      { kind },
    ]);
  });
});

it("folds unknown lines, other senders' rows and rows of countless blocks together, raw", () => {
  const entries = [
    entry('claude-code', { type: 'novel' }),
    entry('mine', { type: 'user', message: { content: 'Hi' } }),
    claude('user', Array(101).fill('x')),
  ];
  expect(itemsOf(entries)).toMatchObject([{ kind: 'raw', rows: entries.map(({ line }) => ({ line })) }]);
});

it('joins a gap that a page boundary has cut', () => {
  expect(conversationOf([{ hidden: 2 }, { hidden: 3 }])).toEqual([{ hidden: 5 }]);
});

it('shows every row, however odd, under its own verdict and no other', () => {
  const odd = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('a', 'b'));
  const shaped = (...types) =>
    fc.record(
      {
        type: fc.constantFrom(...types),
        role: fc.constantFrom('user', 'assistant'),
        id: odd,
        tool_use_id: odd,
        call_id: odd,
        text: odd,
        message: odd,
        content: odd,
        output: odd,
        source: odd,
        summary: odd,
      },
      { requiredKeys: ['type'] },
    );
  const data = fc.oneof(
    odd,
    fc.record({
      type: fc.constantFrom('user', 'assistant', 'response_item', 'event_msg', 'compacted'),
      message: fc.record({
        content: fc.oneof(
          odd,
          fc.array(shaped('text', 'tool_use', 'tool_result', 'image', 'thinking'), { maxLength: 3 }),
        ),
      }),
      payload: shaped('message', 'reasoning', 'user_message', 'function_call', 'function_call_output'),
    }),
  );
  const row = fc.tuple(
    fc.constantFrom('claude-code', 'codex', 'constructor'),
    data,
    fc.constantFrom(null, null, null, PRIVATE),
  );
  const property = fc.property(fc.array(row, { maxLength: 20, size: 'max' }), fc.boolean(), (rows, isRaw) => {
    const entries = rows.map(([source, data, withheld], id) => ({
      line: JSON.stringify({ id, source, data }),
      withheld,
    }));
    const shown = conversationOf(entries, isRaw).flatMap(({ items, withheld }) =>
      items
        .flatMap((each) => each.rows ?? [each.row, each.answer?.row ?? each.row])
        .map(({ line }) => `${withheld?.reason} ${line}`),
    );
    expect(new Set(shown)).toEqual(
      new Set(entries.map(({ line, withheld }) => `${withheld?.reason} ${line}`)),
    );
  });
  fc.assert(property, { seed: 1 });
});
