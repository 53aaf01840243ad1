import { plainContext } from '@weir/agents/context';
import { asString, asText, type JsonObject } from '@weir/agents/json';
import { Places } from '@weir/agents/reading/paths/places';
import type { ClientReader, LineFacts } from '@weir/agents/reading/reader';
import { plainMembersOf } from '@weir/agents/rewriting';

const NO_FILE = { folders: [], ending: '' };

/** Each line names its own session and directory, so there is no state to keep. */
function read(line: JsonObject, home: string): LineFacts {
  const places = new Places(asText(line.in), home);
  if (asText(line.file)) places.touch(asString(line.file));
  const { cwd, touched, searched, retells } = places;
  const time = asText(line.at) ?? null;
  return { session: asText(line.chat), cwd, time, type: asString(line.toy), touched, searched, retells };
}

export const reader: ClientReader = {
  storage: 'json-lines',
  recognises: (line) => typeof line.toy === 'string',
  mayBeOfNewType: () => false,
  agentOfFile: () => undefined,
  timeOf: (line) => line.at,
  kinship: () => ({ retells: false }),
  readPrompt: () => undefined,
  open: ({ home }) => ({ read: (line) => read(line, home), salvage() {}, save: () => null }),
  contextOf: ({ toy }) => ({ ...plainContext(toy === 'look'), isPrompt: toy === 'ask' }),
  mayReport: () => false,
  groupsAt: () => [],
  sessionFileHint: /(?!)/,
  sessionFile: () => undefined,
  awaits: () => undefined,
  reportOf: (session) => ({ kind: 'copy', session }),
  agentFile: () => NO_FILE,
  parentFile: () => NO_FILE,
  spawnMark: () => undefined,
  hasOwnName: () => true,
  endsWork: () => undefined,
  rewriting: { anchorOf: plainMembersOf, contentOf: (line) => line },
};
