import { hash, randomBytes } from 'node:crypto';

/** Stands in tokens and events for the name of an actor who has been erased. */
export const ERASED_ACTOR = '[erased]';

const TOKEN = /^weir_([0-9a-f]{8})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{12})[0-9a-f]{64}$/;

/** A token names its workspace, so that it can be looked up under row-level security like anything else. */
export function newToken(workspaceId: string): string {
  return `weir_${workspaceId.replaceAll('-', '')}${randomBytes(32).toString('hex')}`;
}

export function workspaceIdOf(token: string): string | undefined {
  return TOKEN.exec(token)?.slice(1).join('-');
}

export function hashToken(token: string): Buffer {
  return hash('sha256', token, 'buffer');
}
