import { LIMIT_SYNTAX, parseLimit } from '@weir/shared/contracts/wording';
import type { Limits } from '@weir/shared/contracts/api';
import { invalidSetting, setting } from './environment';

/** So that no one tenant can take a capture replica, or the database's disk, unless the operator says so. */
export const CLUSTER_LIMITS: Limits = { rate: 20e6, size: 100e9 };

/** For a workspace that has no such quota of its own. */
export function defaultLimit(quota: keyof Limits, otherwise: Limits): Limits[keyof Limits] {
  const variable = `WEIR_QUOTA_${quota.toUpperCase()}`;
  const text = setting(variable);
  const limit = text === undefined ? otherwise[quota] : parseLimit(text);
  if (limit === undefined) throw invalidSetting(`${variable} must be ${LIMIT_SYNTAX}.`);
  return limit;
}
