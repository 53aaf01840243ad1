import { setTimeout as sleep } from 'node:timers/promises';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { FLOOD, startFlooder } from '../flood';
import { megabytes, type Options, ratio, report } from '../scenario';
import { listen } from '../sink-bench';
import {
  captureUrl,
  type ClusterBench,
  milliseconds,
  newTenant,
  onOneCluster,
  percentile,
  timedTenant,
} from '../tenant-bench';

/** Each can take only one sample in a flush interval, so several take turns. */
const QUIET_TENANTS = 4;
const SAMPLE_EVERY_MS = 1100;
const WARM_UP_SECONDS = 10;
const ROUNDS = 3;
const ALONE_SECONDS = 5;

async function sample(quiet: (() => Promise<number>)[], seconds: number): Promise<number[]> {
  const times: number[] = [];
  const until = performance.now() + seconds * 1000;
  await Promise.all(
    quiet.map(async (timeOneRow, at) => {
      await sleep((SAMPLE_EVERY_MS * at) / quiet.length);
      while (performance.now() < until) {
        times.push(await timeOneRow());
        await sleep(SAMPLE_EVERY_MS);
      }
    }),
  );
  return times;
}

/** Quiet and flooded spells alternate, so that a busy moment on the machine hits both. */
async function measure(bench: ClusterBench, { seconds, seed }: Options): Promise<void> {
  const quiet = await Promise.all(Array.from({ length: QUIET_TENANTS }, () => timedTenant(bench)));
  const noisy = await newTenant(bench);
  const target = await listen(bench, (request, reply) =>
    request.resume().on('end', () => reply.writeHead(request.method === 'POST' ? 503 : 200).end()),
  );
  await noisy.call('POST', '/v1/sinks', { name: 'dead', target, paused: true });
  const flood = await startFlooder(bench, { url: captureUrl(bench), token: noisy.token, seed });
  await sample(quiet, WARM_UP_SECONDS);

  const [idle, flooded] = [[] as number[], [] as number[]];
  let [bytes, floodMs] = [0, 0];
  for (let round = 0; round < ROUNDS; round++) {
    idle.push(...(await sample(quiet, seconds / ROUNDS)));
    await noisy.call('POST', '/v1/sinks/dead/resume');
    const taken = await flood(async () => flooded.push(...(await sample(quiet, seconds / ROUNDS))));
    bytes += taken.bytes;
    floodMs += taken.ms;
    const [sink] = (await noisy.call<ReplyOf<'status'>>('GET', '/v1/status')).sinks;
    if (sink?.state !== 'waiting' || sink.rows > 0) throw new Error("The flooder's sink is not dead.");
    await noisy.call('POST', '/v1/sinks/dead/pause');
  }
  const alone = await flood(() => sleep(ALONE_SECONDS * 1000));

  report('ingest to webhook', 'median', '95th percentile', 'worst', 'rows');
  for (const [label, times] of Object.entries({ idle, 'beside a flood and a dead sink': flooded }))
    report(
      label,
      ...[0.5, 0.95, 1].map((share) => milliseconds(percentile(times, share))),
      `${times.length}`,
    );
  report('95th percentile', ratio(percentile(flooded, 0.95), percentile(idle, 0.95), 'times idle'));
  report(`the flood, from ${FLOOD.senders} senders`, `${megabytes((bytes * 1000) / floodMs)}/s`);
  report('the flood, alone', `${megabytes((alone.bytes * 1000) / alone.ms)}/s`);
}

/** What one tenant that floods, and whose sink is dead, costs a quiet one. */
export const noisyNeighbour = onOneCluster(measure);
