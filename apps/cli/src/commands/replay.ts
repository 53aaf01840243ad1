import type { Command } from 'commander';
import { withProgress } from '../terminal/progress';
import { table } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';

export function addReplayCommand(program: Command, context: Context): void {
  const { output } = context;
  define(
    program,
    'replay',
    "rebuild a workspace's derived tables from its events (operator)",
    'replay',
    'replay --workspace research',
  ).action(async () => {
    const rebuilt: Record<string, number> = {};
    for (const route of ['replayRuns', 'replayReceipts'] as const) {
      const reply = await withProgress(output, context.api.call(route, {}), 'Replaying...');
      Object.assign(rebuilt, reply.rebuilt);
    }
    output.result({ rebuilt }, () =>
      table(['REBUILT', 'ROWS'], Object.entries(rebuilt), 'Nothing is derived.'),
    );
  });
}
