const UNITS = ['b', 'kb', 'mb', 'gb', 'tb'];

export const LIMIT_SYNTAX = 'an amount such as 500kB, 20MB or 1.5GiB, or "unlimited"';

/** In bytes, or undefined unless it follows `LIMIT_SYNTAX`. A rate may end in "/s". */
export function parseLimit(text: string): number | 'unlimited' | undefined {
  const lower = text.trim().toLowerCase();
  if (lower === 'unlimited') return lower;
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?((?:[kmgt]i?)?b)(?:\/s)?$/.exec(lower) ?? [];
  const base = unit.includes('i') ? 1024 : 1000;
  const bytes = Math.round(Number(amount) * base ** UNITS.indexOf(unit.replace('i', '')));
  return Number.isSafeInteger(bytes) && bytes > 0 ? bytes : undefined;
}

/** Undefined unless the text is digits alone, within the range. */
export function parseWholeNumber(text: string, least: number, most: number): number | undefined {
  return /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined;
}
