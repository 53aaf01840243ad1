import type { Command } from 'commander';
import { withProgress } from '../terminal/progress';
import type { Context } from '../context';
import { define } from './define';
import { holdDatabase, refuseRemote } from './own-database';

export function addDataKeyCommands(program: Command, context: Context): void {
  const { output } = context;
  const dataKey = define(program, 'data-key', 'manage the key that seals rows', 'data-key rewrap');
  define(dataKey, 'rewrap', 'move everything that is sealed to a new data key', 'data-key rewrap').action(
    async () => {
      refuseRemote(context);
      const home = await holdDatabase(context);
      const moving = (await import('@weir/server')).rewrapDataKey(home);
      const report = await withProgress(output, moving, 'Rewrapping...');
      output.result(report, () => [
        `Values moved to data key ${report.keyId}: ${report.rewrapped}.`,
        nextStep(report),
      ]);
    },
  );
}

function nextStep({ isNewKey, retired }: { isNewKey: boolean; retired: string[] }): string {
  if (isNewKey) return 'data.key holds a new key. Back it up: older copies no longer open this data.';
  return retired.length > 0
    ? 'The other keys can leave WEIR_DATA_KEY. Keep them for as long as you keep older backups.'
    : 'The key itself is unchanged. To change it, set WEIR_DATA_KEY to OLD,NEW, then to NEW,OLD, and run this again.';
}
