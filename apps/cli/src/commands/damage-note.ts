import type { Command } from 'commander';
import { damageNote } from '../reports/damage-report';
import type { Context } from '../context';
import { commandWords } from './define';

/** These go on without what is damaged. An export says so in its own result. */
const READERS = [
  'rows',
  'sessions',
  'usage',
  'run list',
  'run show',
  'policy review',
  'sink preview',
  'sink backfill',
  'retention apply',
];

export function noteDamageAfterReads(program: Command, context: Context): void {
  program.hook('postAction', async (_, command) => {
    const isReader = command.opts().rescan === true || READERS.includes(commandWords(command));
    if (!isReader || !context.hasAsked) return;
    // The command has done its work, so a failure here is not its failure.
    const damage = await context.api.call('listDamage', {}).catch(() => []);
    if (damage.length > 0) context.output.note(damageNote(damage));
  });
}
