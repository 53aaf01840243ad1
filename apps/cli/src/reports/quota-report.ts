import type { Limits } from '@weir/shared/contracts/api';
import { size } from '../terminal/text';

export function quotaCells(limits: Limits): [rate: string, size: string] {
  return [
    limits.rate === 'unlimited' ? limits.rate : `${size(limits.rate)}/s`,
    limits.size === 'unlimited' ? limits.size : size(limits.size),
  ];
}

export function describeLimits(limits: Limits): string {
  const [rate, size] = quotaCells(limits);
  return `Quotas: rate ${rate}, size ${size}.`;
}

/** Nothing for a workspace without quotas, as on a laptop. */
export function describeQuotas(standing: Limits & { storedBytes: number }): string[] {
  if (standing.rate === 'unlimited' && standing.size === 'unlimited') return [];
  const isFull = standing.size !== 'unlimited' && standing.storedBytes >= standing.size;
  const verdict = isFull ? ', so new rows are refused' : '';
  return [`${describeLimits(standing)} The workspace holds ${size(standing.storedBytes)}${verdict}.`];
}
