import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { closeSync, fsyncSync, openSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectWorker, type FileSink, type SetUp } from '../connect/worker';
import { jsonlFiles, linesOf } from '../files';
import { median, megabytes, type Options, ratio, report, seconds } from '../scenario';
import { isAllowed, PRIVATE_RULE, writeSentRows } from '../sent-rows';
import { type Call, newName, secondsToDeliver } from '../sink-bench';
import { type ClusterBench, NO_RATE_LIMIT, onOneCluster } from '../tenant-bench';

const SET_UPS: SetUp[] = [
  { codec: 'none', tasks: 2, filter: 'header' },
  { codec: 'lz4', tasks: 2, filter: 'header' },
  { codec: 'lz4', tasks: 4, filter: 'header' },
  { codec: 'snappy', tasks: 2, filter: 'header' },
  { codec: 'zstd', tasks: 2, filter: 'header' },
  { codec: 'lz4', tasks: 2, filter: 'value' },
];
/** The first warms both up, and does not count. */
const ROUNDS = 4;
const WEIR_WARM_UPS = 5;
const POLL_MS = 5;
const PATIENCE_MS = 60_000;

interface Rows {
  count: number;
  bytes: number;
  /** The same for the same rows in any order. */
  digest: string;
}

function rowsOf(files: string[], keep: (line: Buffer) => boolean = () => true): Rows {
  const hashes: string[] = [];
  let bytes = 0;
  for (const file of files) {
    for (const line of linesOf(readFileSync(file))) {
      if (!keep(line)) continue;
      hashes.push(hash('sha1', line));
      bytes += line.length + 1;
    }
  }
  return { count: hashes.length, bytes, digest: hash('sha1', hashes.sort().join()) };
}

function checkAndRemove(directory: string, allowed: Rows): void {
  const { count, digest } = rowsOf(jsonlFiles(directory));
  if (digest !== allowed.digest)
    throw new Error(`The ${count} rows in ${directory} are not the ${allowed.count} allowed ones.`);
  rmSync(directory, { recursive: true });
}

/** From resuming the sink until its files are whole, and then until they are on the disk. */
async function timeConnect(worker: ConnectWorker, sink: FileSink, allowed: Rows): Promise<number[]> {
  const files = jsonlFiles(sink.directory);
  const started = performance.now();
  await worker.resume(sink);
  while (files.reduce((bytes, file) => bytes + statSync(file).size, 0) < allowed.bytes) {
    if (performance.now() - started > PATIENCE_MS) throw new Error('Kafka Connect did not write every row.');
    await sleep(POLL_MS);
  }
  const written = performance.now();
  for (const file of files.map((path) => openSync(path, 'r+'))) {
    fsyncSync(file);
    closeSync(file);
  }
  const times = [written, performance.now()].map((end) => (end - started) / 1000);
  await worker.remove(sink);
  checkAndRemove(sink.directory, allowed);
  return times;
}

function timeWeir(call: Call, parent: string, allowed: Rows): Promise<number> {
  const target = join(parent, newName());
  return secondsToDeliver(call, { lines: allowed.count }, async () => ({
    options: { target },
    tidy: () => checkAndRemove(target, allowed),
  }));
}

async function measure(bench: ClusterBench, options: Options): Promise<void> {
  const { scratch, services, operator } = bench;
  const exports = join(services.env.WEIR_EXPORT_ROOT, 'default');
  for (const file of await writeSentRows(scratch, options))
    await operator('POST', '/v1/rows', readFileSync(file));
  // Connect gets the rows as the cluster holds them, so that both must write the very same bytes.
  await operator('POST', '/v1/sinks', { name: 'all', target: join(exports, 'all') });
  await operator('POST', '/v1/exports', { sink: 'all' });
  await operator('DELETE', '/v1/sinks/all');
  await operator('PUT', '/v1/policy/rules', PRIVATE_RULE);
  const files = jsonlFiles(join(exports, 'all'));
  const [all, allowed] = [rowsOf(files), rowsOf(files, isAllowed)];
  report('backlog', megabytes(all.bytes), `${all.count} rows`, `${allowed.count} allowed`);

  const codecs = [...new Set(SET_UPS.map(({ codec }) => codec))];
  const worker = await ConnectWorker.start(join(scratch, 'connect'), services.env.WEIR_KAFKA_BROKERS, codecs);
  bench.atEnd(() => worker.program.stop('SIGKILL'));
  const sinks = await worker.prepare(Array.from({ length: ROUNDS }, () => SET_UPS).flat(), files);
  // Or the topics would be written to the disk during someone's turn.
  execFileSync('sync');

  for (let left = WEIR_WARM_UPS; left > 0; left--) await timeWeir(operator, exports, allowed);
  const rounds: { weir: number; connect: number[][] }[] = [];
  while (sinks.length > 0) {
    const connect: number[][] = [];
    for (const sink of sinks.splice(0, SET_UPS.length))
      connect.push(await timeConnect(worker, sink, allowed));
    rounds.push({ connect, weir: await timeWeir(operator, exports, allowed) });
  }
  rounds.shift();

  const rate = (time: number): string => `${Math.round(all.count / time)} rows/s`;
  const weir = median(rounds.map((round) => round.weir));
  const times = SET_UPS.map((_, at) =>
    [0, 1].map((end) => median(rounds.map(({ connect }) => connect[at]![end]!))),
  );
  report('', 'written', '', 'and synced');
  SET_UPS.forEach(({ codec, tasks, filter }, at) => {
    const [written, synced] = times[at] as [number, number];
    report(`Connect: ${codec}, ${filter}, tasks ${tasks}`, seconds(written), rate(written), seconds(synced));
  });
  report('Weir', seconds(weir), rate(weir), seconds(weir));
  const [written, synced] = [0, 1].map((end) =>
    ratio(Math.min(...times.map((time) => time[end]!)), weir, 'times'),
  );
  report("Weir's rate to Connect's best", written!, '', synced!);
}

/** One backlog to a directory, less a private folder: Weir's cluster, and Kafka Connect's file sink. */
export const connect = onOneCluster(measure, NO_RATE_LIMIT);
