import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { Load, type Sent, takeArrivals } from '../pipeline-load';
import { megabytes, type Options, report } from '../scenario';
import { PRIVATE_RULE, writeSentRows } from '../sent-rows';
import {
  captureUrl,
  type ClusterBench,
  milliseconds,
  newTenant,
  NO_RATE_LIMIT,
  onOneCluster,
  percentile,
} from '../tenant-bench';

const SENDERS = 8;
/** Shares of `--seconds`. */
const SPELLS = { warmUp: 1 / 12, flatOut: 1 / 6, halfLoad: 1 / 4 };
const POLL_MS = 250;
const PATIENCE_MS = 60_000;

function total(sent: Map<number, Sent>, what: 'bytes' | 'rows'): number {
  return [...sent.values()].reduce((sum, request) => sum + request[what], 0);
}

async function measure(bench: ClusterBench, { seconds, ...corpus }: Options): Promise<void> {
  const files = await writeSentRows(bench.scratch, corpus);
  const { name, token, call } = await newTenant(bench);
  const target = join(bench.services.env.WEIR_EXPORT_ROOT, name, 'sink');
  await call('PUT', '/v1/policy/rules', PRIVATE_RULE);
  await call('POST', '/v1/sinks', { name: 'sink', target, flushSeconds: 1 });
  const load = new Load(captureUrl(bench), token, files);
  bench.atEnd(() => load.close());

  let rows = 0;
  const arrivalsOf = async (sent: Map<number, Sent>): Promise<ReturnType<typeof takeArrivals>> => {
    rows += total(sent, 'rows');
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const [sink] = (await call<ReplyOf<'status'>>('GET', '/v1/status')).sinks;
      if (sink!.rows + sink!.withheld >= rows) return takeArrivals(target, sent);
    }
    throw new Error('The sink did not catch up.');
  };
  await arrivalsOf(await load.flatOut(seconds * SPELLS.warmUp, SENDERS));

  const started = Date.now();
  const flatOut = await load.flatOut(seconds * SPELLS.flatOut, SENDERS);
  const ended = (await arrivalsOf(flatOut)).reduce((last, { at }) => Math.max(last, at), started);
  const rateOf = (what: 'bytes' | 'rows'): number => (total(flatOut, what) * 1000) / (ended - started);
  report('sustained', `${megabytes(rateOf('bytes'))}/s`, `${Math.round(rateOf('rows'))} rows/s`);

  const halfLoad = await load.atRate(seconds * SPELLS.halfLoad, rateOf('bytes') / 2);
  const waits = {
    'until the answer': [...halfLoad.values()].map(({ plannedAt, answeredAt }) => answeredAt - plannedAt),
    'until a row is in the sink': (await arrivalsOf(halfLoad)).map(
      ({ request, at }) => at - request.plannedAt,
    ),
  };
  report(`at ${megabytes(rateOf('bytes') / 2)}/s`, 'median', '99th percentile', 'worst', 'samples');
  for (const [label, times] of Object.entries(waits))
    report(
      label,
      ...[0.5, 0.99, 1].map((share) => milliseconds(percentile(times, share))),
      `${times.length}`,
    );
}

/** From `POST /v1/rows` to a directory, in a cluster: how much gets through, and how soon at half of that. */
export const pipeline = onOneCluster(measure, NO_RATE_LIMIT);
