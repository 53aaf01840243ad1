import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Bucket, findMinio, startS3 } from '../../tools/s3';
import type { Corpus } from '../corpus';
import { jsonlFiles } from '../files';
import { medians, megabytes, ratio, report, seconds } from '../scenario';
import {
  type Bench,
  type Call,
  directories,
  listen,
  newName,
  type NewSink,
  onOneServer,
  secondsToDeliver,
  serve,
} from '../sink-bench';
import { NO_RATE_LIMIT, startCluster } from '../tenant-bench';

const FORMATS = ['jsonl', 'jsonl.gz', 'parquet', 'iceberg'];

/** The first is what the others are compared with. */
async function compare({ bytes }: Corpus, runs: Record<string, () => Promise<number>>): Promise<void> {
  const times = await medians(async () => {
    const round: Record<string, number> = {};
    for (const [name, run] of Object.entries(runs)) round[name] = await run();
    return round;
  });
  const [base = NaN] = Object.values(times);
  for (const [name, time] of Object.entries(times))
    report(name, seconds(time), `${megabytes(bytes / time)}/s`, ratio(base, time, "of dir's speed"));
}

async function embeddedSinks(bench: Bench, call: Call): Promise<Record<string, NewSink>> {
  const sinks: Record<string, NewSink> = {};
  for (const format of FORMATS) sinks[`dir ${format}`] = directories(bench.scratch, format);

  if (findMinio()) {
    const s3 = await startS3(bench.scratch);
    bench.atEnd(() => s3.stop());
    await call('POST', '/v1/credentials', { name: 's3', kind: 's3', origin: s3.url, secret: s3.key });
    for (const format of FORMATS) {
      sinks[`s3 ${format}`] = async () => ({
        options: { target: `s3://${(await Bucket.create(s3)).name}`, credential: 's3', format },
      });
    }
  } else report('s3', 'LEFT OUT: run tools/test/install-programs');

  const target = await listen(bench, (request, reply) => request.resume().on('end', () => reply.end()));
  sinks.webhook = async () => ({ options: { target } });
  return sinks;
}

async function embedded(bench: Bench, call: Call): Promise<void> {
  const deliver = (newSink: NewSink) => () => secondsToDeliver(call, bench.corpus, newSink);
  const sinks = Object.entries(await embeddedSinks(bench, call));
  await compare(bench.corpus, Object.fromEntries(sinks.map(([name, newSink]) => [name, deliver(newSink)])));
}

/** On its own and late, because the other Weir stays busy with what it was sent. */
async function forward(bench: Bench, call: Call): Promise<void> {
  const other = await serve(bench, 'other');
  const newSink: NewSink = async () => {
    const name = newName();
    const { token } = await other.call<{ token: string }>('POST', '/v1/workspaces', { name });
    await call('POST', '/v1/credentials', { name, kind: 'bearer', origin: other.url, secret: token });
    return { options: { target: `weir+${other.url}`, credential: name } };
  };
  await compare(bench.corpus, {
    'dir jsonl': () => secondsToDeliver(call, bench.corpus, directories(bench.scratch)),
    forward: () => secondsToDeliver(call, bench.corpus, newSink),
  });
}

/** A cluster reads no transcripts, so it is sent what the embedded Weir delivers. */
async function inACluster(bench: Bench, embeddedCall: Call): Promise<void> {
  const rows = join(bench.scratch, 'rows');
  await secondsToDeliver(embeddedCall, bench.corpus, async () => ({ options: { target: rows } }));
  const cluster = await startCluster(bench, NO_RATE_LIMIT);
  if (!cluster) return;
  const { services, operator: call } = cluster;
  for (const file of jsonlFiles(rows)) await call('POST', '/v1/rows', readFileSync(file));

  const deliver = (newSink: NewSink) => () => secondsToDeliver(call, bench.corpus, newSink);
  await compare(bench.corpus, {
    'dir jsonl, in a cluster': deliver(directories(join(services.env.WEIR_EXPORT_ROOT, 'default'))),
    kafka: deliver(async () => ({ options: { target: `kafka:${newName()}` } })),
  });
}

/** Each sink's speed over one backlog, in bytes of transcript. The receivers share the machine. */
export const sinks = onOneServer(embedded, forward, inACluster);
