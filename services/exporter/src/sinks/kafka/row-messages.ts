import type { OutMessage } from '@weir/shared/platform/topics';

const LF = 0x0a;
// A row's members come in a fixed order, and inside a JSON string these quotes would be escaped.
const BEFORE_SESSION = Buffer.from(',"session":');
const AFTER_SESSION = Buffer.from(',"cwd":');

/** One message for each line, without its line end. Its key is the session, which keeps a session in order. */
export function* rowMessages(content: Buffer[]): Generator<OutMessage> {
  for (const lines of content) {
    for (let start = 0, end: number; (end = lines.indexOf(LF, start)) !== -1; start = end + 1) {
      const value = lines.subarray(start, end);
      const from = value.indexOf(BEFORE_SESSION) + BEFORE_SESSION.length;
      const key = JSON.parse(value.toString('utf8', from, value.indexOf(AFTER_SESSION, from))) as string;
      yield { key, value };
    }
  }
}
