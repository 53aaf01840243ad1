import type { Command } from 'commander';
import type { ControlInfo } from '@weir/shared/contracts/api';
import { columnsOf, hanging } from '../terminal/width';
import type { Context } from '../context';
import { define } from './define';

export function addControlsCommand(program: Command, context: Context): void {
  define(program, 'controls', 'list what Weir keeps, for how long, and how it is deleted', 'controls').action(
    async () => {
      const controls = await context.api.call('listControls', {});
      context.output.result(controls, () => controls.flatMap(describeControl).slice(0, -1));
    },
  );
}

function describeControl(control: ControlInfo): string[] {
  const fact = (label: string, text: string): string[] =>
    hanging(`  ${label.padEnd(9)}`, text, columnsOf(process.stdout));
  return [
    `${control.class} (${control.ownership}, export: ${control.export})`,
    ...fact(
      'stored:',
      control.tables.map(({ name }) => name).join(', ') || (control.storage ?? "in the customer's storage"),
    ),
    ...fact('kept:', control.retention),
    ...fact('deleted:', control.deletion),
    '',
  ];
}
