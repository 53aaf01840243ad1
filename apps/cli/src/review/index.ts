import type { Context } from '../context';
import { describeTree } from '../reports/directory-report';
import { withProgress } from '../terminal/progress';
import { Review } from './review';

export async function reviewDirectories(context: Context): Promise<void> {
  const { api, output } = context;
  const listing = await withProgress(output, api.call('listDirectories', {}), 'Counting...');
  if (output.isJson || listing.directories.length === 0)
    return output.result(listing, () => describeTree(listing));

  const review = new Review(api, listing);
  if (process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb') {
    await pick(context, review);
  } else {
    await review.reload(true);
    output.say([...describeTree(listing), '', ...review.forecast]);
    output.note('Nothing was changed. Run this on a terminal to choose, or use "weir policy set DIR CLASS".');
  }
  output.say(
    review.unconsented.map(
      (name) => `Sink ${name} waits for your yes: "weir sink resume ${name}" starts it.`,
    ),
  );
}

async function pick(context: Context, review: Review): Promise<void> {
  const { output } = context;
  const { showFullScreen } = await import('../terminal/full-screen');
  const { Picker } = await import('./picker');
  void review.reload(true);
  try {
    await showFullScreen(new Picker(review));
  } finally {
    await withProgress(output, review.settled(), 'Saving...');
    output.say(review.account());
    output.notes(review.failures);
    context.failIf(review.failures.length > 0);
  }
  output.notes(review.hints);
}
