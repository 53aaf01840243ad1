import type { CheckedPage } from '@weir/shared/contracts/api';
import { grouped } from '@weir/shared/contracts/wording';
import { recordedHome, type Served, untilIdle } from '../recorded';
import { medians, megabytes, report, type Scenario, seconds } from '../scenario';

/** The whole command, with no server. It opens every row, and also reads back a sink that has had them. */
export const doctor: Scenario = async (scratch, options) => {
  const { machine, corpus, runRows, serve } = await recordedHome(scratch, options);
  const { time, peakBytes } = await medians(async () => {
    const { stdout, seconds: time, peakBytes } = await machine.weir('doctor');
    if (!stdout.includes(`read ${grouped(corpus.lines + runRows)} rows`))
      throw new Error(`Not every row was read:\n${stdout}`);
    return { time, peakBytes };
  });
  report('weir doctor', seconds(time), `${megabytes(corpus.bytes / time)}/s`, `${megabytes(peakBytes)} peak`);

  await serve(async (served) => {
    await untilIdle(served);
    const { time, bytes } = await medians(() => checkStore(served));
    report(
      'its check of the rows alone',
      seconds(time),
      `${megabytes(bytes / time)}/s`,
      `${megabytes(bytes)} of rows`,
    );
  });
};

async function checkStore({ call }: Served): Promise<Record<'time' | 'bytes', number>> {
  const total = { time: 0, bytes: 0 };
  let after: string | undefined;
  do {
    const reply = await call('POST', '/v1/damage/check', { after });
    const page = JSON.parse(reply.text) as CheckedPage;
    total.time += reply.seconds;
    total.bytes += page.bytes;
    after = page.next;
  } while (after);
  return total;
}
