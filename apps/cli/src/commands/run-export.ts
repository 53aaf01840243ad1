import type { ReplyOf } from '@weir/shared/contracts/api';
import { Problem } from '@weir/shared/contracts/problems';
import { Refusal } from '../failures';
import { withProgress } from '../terminal/progress';
import { counted, grouped, size } from '../terminal/text';
import type { Context } from '../context';

/** Exports that overlap share their commits. */
const AT_ONCE = 32;
/** So many failures in a row are the sink's, and thousands more would only take time. */
const MAX_FAILURES_IN_A_ROW = 32;
const ABOUT_EVERY_RUN = ['sink-not-found', 'sink-awaits-consent', 'runs-not-supported', 'restored'];
/** Of a run that was listed but not named, these are no failure: it is private, or has been erased since. */
const NOT_ALLOWED = ['run-withheld', 'run-not-found'];

type Outcome = ReplyOf<'exportRun'> | Problem;

/** `withheld` runs were left out of `ids` already. */
export async function exportRuns(
  context: Context,
  ids: string[],
  sink: string,
  { withheld, areNamed }: { withheld: number; areNamed: boolean },
): Promise<void> {
  const { api, output } = context;
  if (!(await api.call('listSinks', {})).some(({ name }) => name === sink))
    throw new Problem(404, 'sink-not-found', `There is no sink named ${sink}. See "weir sink list".`);
  const outcomes: Outcome[] = [];
  const describeProgress = async (): Promise<string> =>
    `Exporting: ${grouped(outcomes.length)} of ${counted(ids.length, 'run')}`;
  await withProgress(output, sendAll(context, ids, sink, outcomes), describeProgress);
  if (areNamed && ids.length === 1 && outcomes[0] instanceof Problem) throw outcomes[0];

  const receipts = outcomes.flatMap((outcome) => (outcome instanceof Problem ? [] : outcome));
  const bytes = receipts.reduce((sum, { byteCount }) => sum + byteCount, 0);
  output.result(receipts, () => [
    ...(areNamed ? receipts.map(({ location }) => location) : []),
    `Exported ${counted(receipts.length, 'run')} to ${sink} (${size(bytes)}).`,
  ]);
  if (withheld > 0) output.note(`${counted(withheld, 'private run')} withheld.`);
  for (const [at, outcome] of outcomes.entries()) {
    if (!(outcome instanceof Problem)) continue;
    output.note(`Run ${ids[at]} was not exported: ${outcome.message}`);
    context.failIf(areNamed || !NOT_ALLOWED.includes(outcome.code));
  }
  const untried = ids.length - outcomes.length;
  if (untried > 0)
    output.note(
      `The sink keeps failing, so ${counted(untried, 'run')} went untried. Export again when it works.`,
    );
}

/** Fills `outcomes` in the order of `ids`. */
async function sendAll({ api }: Context, ids: string[], sink: string, outcomes: Outcome[]): Promise<void> {
  let next = 0;
  let failuresInARow = 0;
  const sendEach = async (): Promise<void> => {
    while (next < ids.length && failuresInARow < MAX_FAILURES_IN_A_ROW) {
      const at = next++;
      try {
        outcomes[at] = await api.call('exportRun', { id: ids[at]!, sink });
        failuresInARow = 0;
      } catch (error) {
        if (
          !(error instanceof Refusal) ||
          ABOUT_EVERY_RUN.includes(error.code) ||
          [401, 403].includes(error.status)
        ) {
          next = ids.length;
          throw error;
        }
        outcomes[at] = error;
        if (!NOT_ALLOWED.includes(error.code)) failuresInARow++;
      }
    }
  };
  const senders = Array.from({ length: AT_ONCE }, sendEach);
  await Promise.allSettled(senders);
  await Promise.all(senders);
}
