import type { InputOf, RetentionLimit } from '@weir/shared/contracts/api';
import {
  CONTROLS,
  DAY_SECONDS,
  type ExpiringClass,
  type SettableClass,
} from '@weir/shared/contracts/controls';

type Keep = InputOf<'setRetention'>['keep'];

export type OwnLimits = Partial<Record<ExpiringClass, Keep>>;

export interface RetentionSet {
  type: 'retention-set';
  actor: string;
  class: SettableClass;
  keep: Keep;
}

export type Limit = RetentionLimit & { class: ExpiringClass };

export function evolve(limits: OwnLimits, event: RetentionSet): OwnLimits {
  return { ...limits, [event.class]: event.keep };
}

export function setLimit(limits: OwnLimits, change: InputOf<'setRetention'>, actor: string): RetentionSet[] {
  return (limits[change.class] ?? 'default') === change.keep
    ? []
    : [{ type: 'retention-set', actor, ...change }];
}

export function limitOf(limits: OwnLimits, name: ExpiringClass): Limit {
  const keep = limits[name] ?? 'default';
  if (keep !== 'default') return { class: name, seconds: keep === 'forever' ? null : keep, firm: true };
  const { days } = CONTROLS[name].expiry;
  return { class: name, seconds: days === null ? null : days * DAY_SECONDS, firm: false };
}

export function secondsAfter(time: Date, seconds: number): Date {
  return new Date(time.getTime() + 1000 * seconds);
}
