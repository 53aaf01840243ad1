import { readFileSync, rmSync, statSync } from 'node:fs';
import { Agent, type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { jsonlFiles, linesOf } from './files';
import { expectCount } from './scenario';
import { isAllowed } from './sent-rows';

const REQUEST_BYTES = 512 * 1024;
/** Each row's id begins with its request's number, which makes it new and tells when it was sent. */
const HEAD = '{"id":"';
const DIGITS = 8;

interface Body {
  bytes: Buffer;
  rowStarts: number[];
  allowed: number;
}

/** Times are milliseconds by the wall clock, as a file's are. */
export interface Sent {
  bytes: number;
  rows: number;
  allowed: number;
  plannedAt: number;
  answeredAt: number;
}

/** Posts the rows of some files to one workspace, round and round. */
export class Load {
  private readonly agent = new Agent({ keepAlive: true });
  private readonly bodies: Body[];
  private count = 0;

  constructor(
    private readonly url: string,
    private readonly token: string,
    files: string[],
  ) {
    this.bodies = [...bodiesOf(files)];
  }

  /** Each sender waits only for its own answer. Gives the requests by number. */
  async flatOut(seconds: number, senders: number): Promise<Map<number, Sent>> {
    const sent: [number, Sent][] = [];
    const until = Date.now() + seconds * 1000;
    const keepSending = async (): Promise<void> => {
      while (Date.now() < until) sent.push(await this.send(Date.now()));
    };
    await Promise.all(Array.from({ length: senders }, keepSending));
    return new Map(sent);
  }

  /** By a timetable that waits for no answer, so a stall counts against every request that it holds up. */
  async atRate(seconds: number, bytesASecond: number): Promise<Map<number, Sent>> {
    const sending: Promise<[number, Sent]>[] = [];
    const until = Date.now() + seconds * 1000;
    for (let plannedAt = Date.now(); plannedAt < until;) {
      await sleep(Math.max(plannedAt - Date.now(), 0));
      const { length } = this.nextBody().bytes;
      sending.push(this.send(plannedAt));
      // A failure is reported below.
      sending.at(-1)!.catch(() => undefined);
      plannedAt += (length / bytesASecond) * 1000;
    }
    return new Map(await Promise.all(sending));
  }

  close(): void {
    this.agent.destroy();
  }

  private nextBody(): Body {
    return this.bodies[this.count % this.bodies.length]!;
  }

  private async send(plannedAt: number): Promise<[number, Sent]> {
    const { bytes, rowStarts, allowed } = this.nextBody();
    const number = this.count++;
    const [body, digits] = [Buffer.from(bytes), String(number).padStart(DIGITS, '0')];
    for (const start of rowStarts) body.write(digits, start + HEAD.length);
    const options = { method: 'POST', agent: this.agent, headers: { authorization: `Bearer ${this.token}` } };
    const reply = await new Promise<IncomingMessage>((resolve, reject) =>
      request(`${this.url}/v1/rows`, options, resolve).on('error', reject).end(body),
    );
    const answer = await text(reply);
    if (reply.statusCode !== 200) throw new Error(`Rows were answered with ${reply.statusCode}: ${answer}`);
    expectCount('rows stored', (JSON.parse(answer) as { rows: number }).rows, rowStarts.length);
    return [
      number,
      { bytes: body.length, rows: rowStarts.length, allowed, plannedAt, answeredAt: Date.now() },
    ];
  }
}

/**
 * When each row of these requests appeared in the directory, which must hold their allowed rows and no others,
 * and is emptied. The files' own times are used, so that nothing has to watch while the load runs.
 */
export function takeArrivals(directory: string, sent: Map<number, Sent>): { request: Sent; at: number }[] {
  const arrivals: { request: Sent; at: number }[] = [];
  const counts = new Map<number, number>();
  for (const file of jsonlFiles(directory)) {
    const at = statSync(file).ctimeMs;
    for (const line of linesOf(readFileSync(file))) {
      const number = Number(line.toString('latin1', HEAD.length, HEAD.length + DIGITS));
      counts.set(number, (counts.get(number) ?? 0) + 1);
      arrivals.push({ request: sent.get(number)!, at });
    }
    rmSync(file);
  }
  for (const number of new Set([...sent.keys(), ...counts.keys()]))
    expectCount(`rows of request ${number}`, counts.get(number) ?? 0, sent.get(number)?.allowed ?? 0);
  return arrivals;
}

function* bodiesOf(files: string[]): Generator<Body> {
  const [head, newline] = [Buffer.from(HEAD + '0'.repeat(DIGITS)), Buffer.from('\n')];
  let [parts, rowStarts, length, allowed] = [[] as Buffer[], [] as number[], 0, 0];
  const lines = files.flatMap((file) => [...linesOf(readFileSync(file))]);
  for (const line of lines) {
    parts.push(head, line.subarray(HEAD.length), newline);
    rowStarts.push(length);
    length += DIGITS + line.length + 1;
    if (isAllowed(line)) allowed++;
    if (length < REQUEST_BYTES && line !== lines.at(-1)) continue;
    yield { bytes: Buffer.concat(parts), rowStarts, allowed };
    [parts, rowStarts, length, allowed] = [[], [], 0, 0];
  }
}
