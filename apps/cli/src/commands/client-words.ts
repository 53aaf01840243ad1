import { CLIENT_NAMES, CLIENT_SOURCES, listed } from '@weir/agents/all-clients';

export const SOURCE_EXAMPLES = listed(CLIENT_SOURCES, 'or');

/** Stands for the clients' own folders. */
export const CLIENTS_OWN = `${listed(
  CLIENT_NAMES.map((name) => `${name}'s`),
  'and',
)} own`;
