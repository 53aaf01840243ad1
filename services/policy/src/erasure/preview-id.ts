import { hash, randomUUID } from 'node:crypto';
import { Problem } from '@weir/shared/contracts/problems';

/** The id is a digest of what the preview showed, so Weir need not store previews. */
export function previewIdOf(shown: unknown): string {
  return hash('sha256', JSON.stringify(shown)).slice(0, 32);
}

/** Derived from the target and the preview, so that a repeated request finds the same erasure. */
export function erasureIdOf(fingerprint: string, previewId: string | undefined): string {
  if (previewId === undefined) return randomUUID();
  return previewIdOf([fingerprint, previewId]).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export function checkUnchanged(previewId: string, shown: unknown): void {
  if (previewIdOf(shown) === previewId) return;
  throw new Problem(
    409,
    'preview-changed',
    'Nothing was erased, because what matches has changed since that preview. Ask for a new one.',
  );
}
