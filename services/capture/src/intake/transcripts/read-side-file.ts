import { isUtf8 } from 'node:buffer';
import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { MAX_LINE_BYTES } from '../../rows/lines/line-splitter';
import { redact } from '../../rows/redaction/redact';
import { lineHash } from '../../rows/drafts/row-id';
import { stampOf } from '../sources/open-file';

const MIB = 1024 * 1024;
/** It is held in memory whole. */
const MAX_FILE_BYTES = 256 * MIB;
/** As JSON, no byte takes more than six. */
const PIECE_BYTES = 8 * MIB;

export interface SidePiece {
  /** A row's `data`, less any secrets. */
  bytes: Buffer;
  /** Of its name and bytes, whoever's line owns it. */
  hash: string;
  isRedacted: boolean;
}

export interface SideFile {
  stamp: string;
  /** One, unless the file is too long for a row. */
  pieces: SidePiece[];
  /** Less any secrets. Undefined if it is no text, or is in pieces. */
  text(): string | undefined;
}

/** `members` come first in each piece's `data`. */
export function readSideFile(
  path: string,
  members: { name: string; agentId?: string },
  redacts: boolean,
): SideFile {
  const { bytes, stamp } = bytesOf(path);
  const isText = isUtf8(bytes);
  const pieceOf = (content: Buffer, place?: object): SidePiece => ({
    ...(isText ? textPiece : binaryPiece)(content, { ...members, ...place }, redacts),
    hash: lineHash(Buffer.from(JSON.stringify([members.name, place, lineHash(content)]))),
  });

  const whole = bytes.length < MAX_LINE_BYTES ? pieceOf(bytes) : undefined;
  if (whole && whole.bytes.length <= MAX_LINE_BYTES) {
    const text = (): string => (JSON.parse(whole.bytes.toString()) as { content: string }).content;
    return { stamp, pieces: [whole], text: () => (isText ? text() : undefined) };
  }
  const pieces = cut(bytes).map((piece, at, all) => pieceOf(piece, { part: at + 1, parts: all.length }));
  return { stamp, pieces, text: () => undefined };
}

function bytesOf(path: string): { bytes: Buffer; stamp: string } {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${MAX_FILE_BYTES / MIB} MiB`);
    const bytes = readFileSync(fd);
    // As PowerShell writes. Secrets would not be found in it.
    const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe && bytes.length % 2 === 0;
    const text = isUtf16 ? bytes.toString('utf16le', 2) : undefined;
    return { bytes: text?.isWellFormed() ? Buffer.from(text) : bytes, stamp: stampOf(stats) };
  } finally {
    closeSync(fd);
  }
}

function textPiece(content: Buffer, members: object, redacts: boolean): Omit<SidePiece, 'hash'> {
  const original = Buffer.from(JSON.stringify({ ...members, content: content.toString() }));
  const bytes = redacts ? Buffer.from(redact(original.toString('latin1')), 'latin1') : original;
  return { bytes, isRedacted: !bytes.equals(original) };
}

/** It may be text in another encoding, so its secrets go before Base64 hides them. */
function binaryPiece(content: Buffer, members: object, redacts: boolean): Omit<SidePiece, 'hash'> {
  const spelt = JSON.stringify(content.toString('latin1'));
  const kept = redacts ? redact(spelt) : spelt;
  const base64 = (kept === spelt ? content : Buffer.from(JSON.parse(kept) as string, 'latin1')).toString(
    'base64',
  );
  const bytes = Buffer.from(JSON.stringify({ ...members, encoding: 'base64', content: base64 }));
  return { bytes, isRedacted: kept !== spelt };
}

/** Before a key's block, or at a line's end, or a space, so that a secret stays in one piece; never within a character. */
function cut(bytes: Buffer): Buffer[] {
  const pieces: Buffer[] = [];
  let rest = bytes;
  while (rest.length > PIECE_BYTES) {
    const from = PIECE_BYTES - 64 * 1024;
    const near = rest.subarray(from, PIECE_BYTES);
    const places = [near.lastIndexOf('-----BEGIN'), near.lastIndexOf('\n') + 1, near.lastIndexOf(' ') + 1];
    let end = from + (places.find((place) => place > 0) ?? near.length);
    for (let back = 0; back < 3 && (rest[end]! & 0xc0) === 0x80; back++) end--;
    pieces.push(rest.subarray(0, end));
    rest = rest.subarray(end);
  }
  return [...pieces, rest];
}
