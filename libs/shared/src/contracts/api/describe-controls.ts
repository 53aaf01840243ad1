import type { ControlInfo } from './controls';
import { type Control, CONTROLS, DATA_CLASSES } from '../controls';

/** The registry as users see it. */
export function describeControls(): ControlInfo[] {
  return DATA_CLASSES.map((name) => {
    const control: Control = CONTROLS[name];
    return {
      class: name,
      storage: control.storage,
      ownership: control.ownership,
      retention: control.retention + lifetimeOf(control),
      deletion: control.deletion,
      export: control.export,
      dormant: control.isDormant ?? false,
      tables: control.tables.map(({ name, isDerived }) => ({ name, derived: isDerived })),
    };
  });
}

function lifetimeOf({ expiry, isDormant }: Control): string {
  if (isDormant) return ' Dormant: nothing writes to it.';
  if (!expiry?.days) return '';
  return ` ${expiry.isSettable ? 'Default' : 'Period'}: ${expiry.days} day${expiry.days === 1 ? '' : 's'}.`;
}
