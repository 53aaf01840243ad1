export { counted, moment as formatTime, size as formatBytes } from '@weir/shared/contracts/wording';

const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const RELATIVE = new Intl.RelativeTimeFormat('en');
const SECONDS_IN = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 };

export function formatNumber(amount: number): string {
  return WHOLE.format(amount);
}

export function formatCompact(amount: number): string {
  return COMPACT.format(amount);
}

export function formatAgo(iso: string, now = Date.now()): string {
  const seconds = (Date.parse(iso) - now) / 1000;
  if (Number.isNaN(seconds)) return iso;
  const [unit, length] = Object.entries(SECONDS_IN).find(([, each]) => Math.abs(seconds) >= each) ?? [];
  return length ? RELATIVE.format(Math.trunc(seconds / length), unit as keyof typeof SECONDS_IN) : 'just now';
}
