import { conversation } from './events';

const eventsOf = (content: string, more = {}) =>
  conversation.eventsOf({ type: 'user', message: { content }, ...more });

it("parts what was typed from an editor's notes in the same text", () => {
  expect(eventsOf('<ide_opened_file>a.ts</ide_opened_file>\nMend it')).toMatchObject([
    { kind: 'note', text: '<ide_opened_file>a.ts</ide_opened_file>' },
    { kind: 'prompt', text: 'Mend it' },
  ]);
});

it.each([
  [{ isSidechain: false }, undefined],
  [{ isSidechain: true, agentId: 'a1' }, 'a1'],
  [{ isSidechain: true }, ''],
])('takes a line with %j for that of the agent %j', (members, agent) => {
  expect(eventsOf('Look', members).map((event) => event.agent)).toEqual([agent]);
});
