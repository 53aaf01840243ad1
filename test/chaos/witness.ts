import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, type Delivery, type Event, type Row, type Verdict } from '../checker';
import type { Arrival } from './receiver';
import { PARTITIONS, SINKS, type SinkName } from './stage';

export const now = (): number => performance.now();

/** For each partition: the end of the log, and where each sink stands. */
export type Positions = Record<'head' | SinkName, number[]>;

/** Writes down what can be seen of one workspace from outside, for the checker. */
export class Witness {
  readonly events: Event[] = [];
  readonly unsigned: string[] = [];
  /** When each row was first seen, by its id. */
  readonly arrivals: Record<SinkName, Map<string, number>> = { dir: new Map(), webhook: new Map() };
  /** The rows in each file, by its place in the target. */
  readonly files = new Map<string, Row[]>();
  private readonly refused: Delivery[] = [];
  /** Readings of the head that a sink has yet to pass. */
  private readonly ahead: Record<SinkName, { begun: number; head: number[] }[]> = { dir: [], webhook: [] };
  private readonly passed: Record<SinkName, number> = { dir: 0, webhook: 0 };
  private lookedAt = now();

  constructor(private readonly target: string) {}

  /** Synchronous, so that a look right after a fence leaves no doubt about which came first. */
  lookAtDirectory(): void {
    const begun = this.lookedAt;
    this.lookedAt = now();
    for (const id of this.listFiles()) {
      if (this.files.has(id)) continue;
      const rows = rowsIn(readFileSync(join(this.target, id), 'utf8'));
      this.files.set(id, rows);
      this.noteArrival({ type: 'delivery', sink: 'dir', id, rows, begun, ended: now() });
    }
  }

  listFiles(): string[] {
    const root = join(this.target, 'rows');
    return (existsSync(root) ? readdirSync(root) : []).flatMap((folder) =>
      readdirSync(join(root, folder)).map((name) => `rows/${folder}/${name}`),
    );
  }

  noteRequest({ exportId: id, body, isSigned, isKept }: Arrival): void {
    const at = now();
    const delivery = {
      type: 'delivery',
      sink: 'webhook',
      id,
      rows: rowsIn(body),
      begun: at,
      ended: at,
    } as const;
    if (!isSigned) this.unsigned.push(id);
    if (isKept) this.noteArrival(delivery);
    else this.refused.push(delivery);
  }

  /** `begun` is from before they were read. */
  notePositions({ head, ...watermarks }: Positions, begun: number): void {
    const ended = now();
    for (const sink of SINKS) {
      const seqs = watermarks[sink];
      for (let partition = 0; partition < PARTITIONS; partition++) {
        const lane = { sink, partition, seq: seqs[partition]!, head: head[partition] };
        this.events.push({ type: 'watermark', ...lane, begun, ended });
      }
      const ahead = this.ahead[sink];
      ahead.push({ begun, head });
      const last = ahead.findLastIndex((reading) => reading.head.every((seq, index) => seq <= seqs[index]!));
      const passed = ahead.splice(0, last + 1).at(-1);
      if (!passed) continue;
      this.events.push({ type: 'caught-up', sink, begun: passed.begun, ended });
      this.passed[sink] = passed.begun;
    }
  }

  /** Whether both sinks are known to have passed all that was stored at that time. */
  hasPassed(time: number): boolean {
    return SINKS.every((sink) => this.passed[sink] >= time);
  }

  /** Twice: a request that the webhook refused can be a leak, and is no arrival. */
  judge(): Verdict {
    const sinks = { dir: 'once', webhook: 'at-least-once' } as const;
    const kept = check({ sinks, events: this.events });
    const sent = check({ sinks, events: [...this.events, ...this.refused] });
    const all = [...kept.violations, ...sent.violations].map(
      (each) => [each.sink + each.message, each] as const,
    );
    return { ...kept, violations: [...new Map(all).values()] };
  }

  private noteArrival(delivery: Delivery & { sink: SinkName }): void {
    this.events.push(delivery);
    const arrivals = this.arrivals[delivery.sink];
    for (const { id } of delivery.rows) if (!arrivals.has(id)) arrivals.set(id, delivery.ended);
  }
}

function rowsIn(text: string): Row[] {
  return text.split('\n').flatMap((line) => (line ? [JSON.parse(line) as Row] : []));
}
