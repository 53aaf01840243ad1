import type { Context } from '../context';
import { describeDamage } from '../reports/damage-report';
import { counted } from '../terminal/text';

const ELSEWHERE = 'If their transcripts are in another folder, run "weir doctor --repair FOLDER" instead.';

/** Gives up the segments that a repair could not restore, once the user has seen them. Says what it did. */
export async function discardLost(context: Context): Promise<string[]> {
  const { api, output } = context;
  const lost = (await api.call('listDamage', {})).filter(({ isLost, segment }) => isLost && segment);
  if (lost.length === 0) {
    output.note('No rows are known to be lost for good. Only "weir doctor --repair" can tell.');
    return [];
  }
  for (const damage of lost) output.note(describeDamage(damage));
  if (!context.remoteUrl) output.note(ELSEWHERE);
  await context.confirm('Delete them, and let each sink that lacks them record a gap and go on?');
  const { segments, rows } = await api.call('discardLost', { segments: lost.map(({ segment }) => segment!) });
  return [`Gave up ${counted(rows, 'row')} in ${counted(segments, 'segment')}.`];
}
