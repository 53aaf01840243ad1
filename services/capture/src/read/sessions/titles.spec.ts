import { TitleFinder } from './titles';

function titleOf(...rows) {
  const title = new TitleFinder();
  for (const [type, data, source = 'mine'] of rows)
    title.read(
      source,
      Buffer.from(`${JSON.stringify({ id: 'a', type, paths: [], data })}\n`),
      /title|name/.test(type),
    );
  return title.text;
}

const claude = (content, more = {}) => [
  'user',
  { message: { role: 'user', content }, ...more },
  'claude-code',
];
const codex = (text) => [
  'response_item',
  { payload: { type: 'message', role: 'user', content: [{ type: 'input_text', text }] } },
  'codex',
];

it('takes the first thing that the user typed', () => {
  expect(
    titleOf(
      claude('a note', { isMeta: true }),
      claude('<command-name>/clear'),
      claude('Mend\n it'),
      claude('no'),
    ),
  ).toBe('Mend it');
  expect(titleOf(codex('# AGENTS.md instructions'), codex('<environment_context>'), codex('Count'))).toBe(
    'Count',
  );
  expect(titleOf(['user', null], ['ai-title', 5], ['other', { role: 'user', content: 'no' }])).toBeNull();
});

it("passes over the client's notes, a sub-agent's prompt and an editor's preamble", () => {
  const interrupted = claude([{ type: 'text', text: '[Request interrupted by user for tool use]' }]);
  expect(titleOf(claude('Warmup', { isSidechain: true }), interrupted, claude('[Image #1] Mend'))).toBe(
    '[Image #1] Mend',
  );
  expect(titleOf(claude('<ide_opened_file>a.ts</ide_opened_file>\nMend'))).toBe('Mend');
  const preamble =
    '# Context from my IDE setup:\n\n## Active selection of the file:\n## My request for Codex:\nquoted\n';
  expect(
    titleOf(
      codex(`${preamble}## My request for Codex:\n`),
      codex(`${preamble}\n## My request for Codex:\nRound\n`),
    ),
  ).toBe('Round');
  expect(titleOf(codex('# Context from my IDE setup:\n## Open tabs:'), codex('# Plan\nRound'))).toBe(
    '# Plan Round',
  );
});

it("prefers the user's own name for it to the agent's latest", () => {
  const suggested = [claude('prompt'), ['ai-title', { aiTitle: 'old' }], ['ai-title', { aiTitle: 'new' }]];
  expect(titleOf(...suggested)).toBe('new');
  expect(titleOf(['custom-title', { customTitle: 'mine' }], ...suggested)).toBe('mine');
});

it.each(['codex', 'mine'])("takes a name from a line of Codex's index, in the source %s", (source) => {
  expect(titleOf(codex('prompt'), ['thread_name', { id: 't', thread_name: 'Mine' }, source])).toBe('Mine');
});

it("reads a sender's own source as any client's, or as chat messages", () => {
  const [note, prompt] = [claude('a note', { isMeta: true }), claude('Mend')].map((row) => row.slice(0, 2));
  expect(titleOf(note, prompt)).toBe('Mend');
  const chat = (role) => ['message', { role, content: `From the ${role}` }];
  expect(titleOf(chat('system'), chat('user'))).toBe('From the user');
});

it('cuts a long one between characters', () =>
  expect(titleOf(claude('😀'.repeat(999)))).toBe(`${'😀'.repeat(119)}…`));
