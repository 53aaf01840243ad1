import { Problem } from '@weir/shared/contracts/problems';
import { type Form, encodingsOf } from './spellings';

const MASK = '*';
/** Only a secret that repeats itself, in a reply that repeats it, comes near this. */
const MAX_STEPS_PER_BYTE = 32;

/** Overwrites every spelling of some secrets with as many `*`, so that lengths and offsets stay true. */
export class Scrubber {
  private readonly forms: Form[];
  /** By pair of bytes: a bit for each form that can start with it. */
  private readonly starts = new Uint16Array(1 << 16);
  private stepsLeft = 0;

  /** At most three secrets, so that each form has its bit. */
  constructor(readonly secrets: readonly Buffer[]) {
    const distinct = secrets.filter((secret, at) => secrets.findIndex((one) => one.equals(secret)) === at);
    this.forms = distinct.flatMap(encodingsOf);
    for (const [bit, [first = [], second]] of this.forms.entries()) {
      const following = second ?? Array.from({ length: 256 }, (_, code) => String.fromCharCode(code));
      for (const one of first) {
        for (const pair of one.length > 1 ? [one] : following.map((next) => one + next))
          this.starts[(pair.charCodeAt(0) << 8) | pair.charCodeAt(1)]! |= 1 << bit;
      }
    }
  }

  text(text: string, encoding: BufferEncoding = 'utf8'): string {
    const bytes = Buffer.from(text, encoding);
    const { found } = this.scan(bytes);
    return found.length === 0 ? text : masked(bytes, found).toString(encoding);
  }

  /** For one stream. It holds back only an end that could be the start of a secret. */
  stream(): { push(chunk: Buffer): Buffer; end(): Buffer } {
    let held: Buffer = Buffer.alloc(0);
    let heldMasked: Buffer = held;
    return {
      push: (chunk) => {
        const bytes = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
        const { found, undecidedFrom } = this.scan(bytes);
        const output = masked(held.length > 0 ? Buffer.concat([heldMasked, chunk]) : chunk, found);
        held = bytes.subarray(undecidedFrom);
        heldMasked = output.subarray(undecidedFrom);
        return output.subarray(0, undecidedFrom);
      },
      end: () => heldMasked,
    };
  }

  private scan(bytes: Buffer): { found: [number, number][]; undecidedFrom: number } {
    const { forms, starts } = this;
    const found: [number, number][] = [];
    let undecidedFrom = bytes.length;
    this.stepsLeft = MAX_STEPS_PER_BYTE * bytes.length + 100_000;
    for (let at = 0; at < bytes.length; at++) {
      const candidates = at + 1 < bytes.length ? starts[(bytes[at]! << 8) | bytes[at + 1]!]! : -1;
      for (let bit = 0; candidates !== 0 && bit < forms.length; bit++) {
        if (!(candidates & (1 << bit))) continue;
        const { end, ranOut } = this.follow(forms[bit]!, bytes, at);
        if (end !== undefined) found.push([at, end]);
        if (ranOut) undecidedFrom = Math.min(undecidedFrom, at);
      }
    }
    return { found, undecidedFrom };
  }

  /** Follows every reading at once, since a `%` or `\` may be itself or start an escape. */
  private follow(form: Form, bytes: Buffer, start: number): { end: number | undefined; ranOut: boolean } {
    let places = [start];
    let ranOut = false;
    for (const spellings of form) {
      if ((this.stepsLeft -= places.length) < 0) throw tooAlike();
      const next: number[] = [];
      for (const place of places) {
        for (const spelling of spellings) {
          let end = place;
          while (end - place < spelling.length && bytes[end] === spelling.charCodeAt(end - place)) end++;
          if (end - place < spelling.length) ranOut ||= end === bytes.length;
          else if (!next.includes(end)) next.push(end);
        }
      }
      if (next.length === 0) return { end: undefined, ranOut };
      places = next;
    }
    return { end: Math.max(...places), ranOut };
  }
}

function masked(bytes: Buffer, found: [number, number][]): Buffer {
  const copy = found.length > 0 ? Buffer.from(bytes) : bytes;
  for (const [start, end] of found) copy.fill(MASK, start, end);
  return copy;
}

function tooAlike(): Problem {
  return new Problem(
    502,
    'unreadable-reply',
    'The reply was withheld: it is too like the secret to be checked.',
  );
}
