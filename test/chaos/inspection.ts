import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Command } from '../support/client';
import type { Customer } from './customer';
import { PARTITIONS, SINKS, type Stage } from './stage';
import { now, type Positions } from './witness';

const POSITIONS = `
  SELECT name, 'head' AS of, substr(stream, 6)::int AS partition, seq::int
  FROM capture.streams JOIN tenancy.workspaces ON id = workspace_id WHERE starts_with(stream, 'rows-') UNION ALL
  SELECT name, sink_id::text, partition, seq::int
  FROM exporter.watermarks JOIN tenancy.workspaces ON id = workspace_id`;

/** From the database, so that they can be read while the services cannot answer. True if no sink is behind. */
export async function readPositions(stage: Stage, customers: Customer[]): Promise<boolean> {
  const begun = now();
  const found = await stage.query<{ name: string; of: string; partition: number; seq: number }>(POSITIONS);
  const areCaughtUp = customers.map(({ name, sinkIds, witness }) => {
    const zeros = (): number[] => Array<number>(PARTITIONS).fill(0);
    const positions: Positions = { head: zeros(), dir: zeros(), webhook: zeros() };
    for (const { of, partition, seq } of found.filter((row) => row.name === name))
      positions[sinkIds.get(of) ?? 'head'][partition] = seq;
    witness.notePositions(positions, begun);
    return SINKS.every((sink) => isDeepStrictEqual(positions[sink], positions.head));
  });
  return !areCaughtUp.includes(false);
}

/** Sinks fall back on the store, so rows would go on arriving past a dead relay or consumer. Offsets would not. */
export async function untilKafkaCarriesRows(stage: Stage, { name }: Customer): Promise<void> {
  const topic = stage.named(`rows.${name}`);
  let before: Map<number, number> | undefined;
  const attempt = (): Promise<void> =>
    stage.withAdmin(async (admin) => {
      const ends = await admin.fetchTopicOffsets(topic);
      before ??= new Map(ends.map(({ partition, high }) => [partition, Number(high)]));
      for (const sink of SINKS) {
        const [group] = await admin.fetchOffsets({ groupId: stage.named(`${name}.${sink}`) });
        const committed = new Map(
          group?.partitions.map(({ partition, offset }) => [partition, Number(offset)]),
        );
        const latest = await admin.fetchTopicOffsets(topic);
        for (const { partition, high } of latest) {
          const offset = committed.get(partition) ?? -1;
          if (offset < Math.max(1, before.get(partition)!) || offset > Number(high))
            throw new Error(`${sink} has committed ${offset} of ${high} in partition ${partition}`);
        }
      }
    });
  await stage.patience.persist(`the offsets of ${topic} to move`, attempt, 300);
}

/** `weir receipts verify` reads back what has a receipt. It does not look for files that have none. */
export async function wrongReceipts({ client, witness }: Customer, dir: string): Promise<string[]> {
  const weir = new Command({ HOME: dir, WEIR_URL: client.url, WEIR_TOKEN: client.token }, dir);
  const { status, stdout, stderr } = await weir.run('receipts', 'verify');
  const receipts = await client.call<{ location: string }[]>('GET', '/v1/receipts?sink=dir');
  const receipted = new Set(receipts.map(({ location }) => location));
  const strays = [...witness.files.keys()].filter((file) => !receipted.has(file));
  return [
    ...(status === 0 ? [] : [`weir receipts verify exited with ${status}: ${stdout}${stderr}`.trim()]),
    ...strays.map((file) => `${file} has no receipt.`),
  ];
}

/** Faults are expected, so none of them may be logged as an error in Weir. */
export function loggedErrors(dir: string): string[] {
  const logs = readdirSync(dir).filter((name) => /^(capture|policy|exporter|vault).*\.log$/.test(name));
  return logs.flatMap((name) => {
    const lines = readFileSync(join(dir, name), 'utf8').match(/^.*"level":"(error|fatal)".*$/gm) ?? [];
    return lines.length > 0 ? [`${name} has ${lines.length} errors. The first: ${lines[0]}`] : [];
  });
}
