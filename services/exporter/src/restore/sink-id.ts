import { hash, randomUUID } from 'node:crypto';

// A sink's id is in its folder's name, so the id itself says who made it, and nothing else has to be written.
// It is a version 8 UUID: a random part, and two short hashes that are salted with that.

export interface SinkCreator {
  /** What stays when the database is lost. */
  writer: string;
  /** What does not. */
  store: string;
}

const VERSION_AT = 'xxxxxxxx-xxxx-'.length;
const NONCE_LENGTH = 'xxxxxxxx-xxxx-8xxx'.length;

export function newSinkId(creator: SinkCreator): string {
  const random = randomUUID();
  return idWith(`${random.slice(0, VERSION_AT)}8${random.slice(VERSION_AT + 1, NONCE_LENGTH)}`, creator);
}

/** Undefined for the wholly random ids of earlier versions. */
export function madeBy(
  id: string,
  creator: SinkCreator,
): { isSameWriter: boolean; isSameStore: boolean } | undefined {
  if (id[VERSION_AT] !== '8') return undefined;
  const own = idWith(id.slice(0, NONCE_LENGTH), creator);
  return { isSameWriter: own.slice(-8) === id.slice(-8), isSameStore: own.slice(0, -8) === id.slice(0, -8) };
}

export function saltedHash(salt: string, text: string): string {
  return hash('sha256', JSON.stringify([salt, text])).slice(0, 8);
}

function idWith(nonce: string, { writer, store }: SinkCreator): string {
  const ofStore = saltedHash(nonce, store);
  return `${nonce}-8${ofStore.slice(0, 3)}-${ofStore.slice(3, 7)}${saltedHash(nonce, writer)}`;
}
