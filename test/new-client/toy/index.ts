import type { Client } from '@weir/agents/client';
import type { ConversationEvent } from '@weir/agents/events';
import { asString, type JsonObject } from '@weir/agents/json';
import { asTokens } from '@weir/agents/usage';
import { reader } from './reader';

function eventsOf({ toy, say, file }: JsonObject): ConversationEvent[] {
  const text = asString(say);
  if (toy === 'ask') return [{ kind: 'prompt', text }];
  if (toy === 'look') return [{ kind: 'call', id: '', name: 'look', action: 'read', input: { file } }];
  return toy === 'tell' ? [{ kind: 'reply', text }] : [];
}

export const toy: Client = {
  source: 'toy',
  name: 'Toy',
  folder: {
    usualPlaces: ['.toy'],
    movedTo: (env) => env.TOY_HOME,
    transcripts: ['chats'],
    openFiles: ['settings.ini'],
    stores: ['chats'],
  },
  hostFolders: [],
  homeStores: [],
  downloads: { data: [], cache: [] },
  sideFiles: null,
  nameIndex: null,
  features: {},
  reader,
  conversation: { eventsOf, titleRowTypes: ['ask'] },
  usage: {
    counting: 'by-message',
    eventsOf({ toy, spent }) {
      const tokens = { input: 0, output: asTokens(spent), cacheRead: 0, cacheWrite: 0 };
      return toy === 'tell' ? [{ kind: 'reply', model: 'tin', tokens }] : undefined;
    },
  },
};
