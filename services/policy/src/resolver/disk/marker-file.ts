import { join } from 'node:path';
import type { PrivacyClass } from '@weir/shared/contracts/privacy';
import { statsAt, READ_LIMIT_BYTES, readStart } from './files';

export const MARKER_NAME = '.hypignore';

const QUOTED_CHARACTERS = 40;

export interface MarkerText {
  class: PrivacyClass;
  /** A warning that names the file. */
  note?: string;
}

/** Undefined if the directory has no marker. Throws if the directory or the marker cannot be read. */
export function readMarker(directory: string): MarkerText | undefined {
  const file = join(directory, MARKER_NAME);
  if (!statsAt(file)) return undefined;
  const bytes = readStart(file);
  if (!bytes) return misread(file, 'is not a regular file');

  const text = decode(bytes).replace(/#[^\r\n]*/g, ' ');
  const first = /\S+/.exec(text);
  const isCutShort =
    bytes.length === READ_LIMIT_BYTES && (!first || text.length === first.index + first[0].length);
  if (isCutShort) return misread(file, `names no class in its first ${READ_LIMIT_BYTES} bytes`);

  const word = first?.[0] ?? 'ignore';
  const name = word.toLowerCase();
  if (name === 'ignore' || name === 'local-only') return { class: name };
  return misread(file, `says ${JSON.stringify(word.slice(0, QUOTED_CHARACTERS))}`);
}

function misread(file: string, fault: string): MarkerText {
  const advice = 'A marker is a file whose first word is "ignore" or "local-only".';
  return { class: 'ignore', note: `${file} ${fault}, which counts as "ignore". ${advice}` };
}

/** Windows PowerShell saves text as UTF-16. */
function decode(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2);
  if (mark !== 'fffe' && mark !== 'feff') return bytes.toString();
  const units = bytes.subarray(0, bytes.length - (bytes.length % 2));
  return (mark === 'feff' ? units.swap16() : units).toString('utf16le');
}
