import type { Control } from './control';
import { CONTROLS, DATA_CLASSES, type DataClass } from './registry';

type ClassesWith<Shape> = {
  [Name in DataClass]: (typeof CONTROLS)[Name] extends Shape ? Name : never;
}[DataClass];

/** The classes that retention must sweep. */
export type ExpiringClass = ClassesWith<{ expiry: object }>;
export type SettableClass = ClassesWith<{ expiry: { isSettable: true } }>;

export const DAY_SECONDS = 86_400;

const controls: Record<DataClass, Control> = CONTROLS;

/** In an order that lets one sweep free a run, then its manifest, then its packs. */
export const EXPIRING_CLASSES = DATA_CLASSES.filter((name) => controls[name].expiry) as ExpiringClass[];
export const SETTABLE_CLASSES = EXPIRING_CLASSES.filter(
  (name) => controls[name].expiry?.isSettable,
) as SettableClass[];
