import type { UsageLine } from '@weir/shared/contracts/api';

const DAY_MS = 86_400_000;
/** With more, the bars would be too thin to see. */
const MOST_IDLE_DAYS = 120;

/** With the idle days between them, unless those are very many. Lines with no day are left out. */
export function everyDay(lines: readonly UsageLine[]): UsageLine[] {
  const dated = lines.filter(({ key }) => key !== null);
  const [first, last] = [dated[0], dated.at(-1)].map((line) => Date.parse(line?.key ?? '')) as [
    number,
    number,
  ];
  const length = (last - first) / DAY_MS + 1;
  if (!(length - dated.length <= MOST_IDLE_DAYS)) return dated;
  const byDay = new Map(dated.map((line) => [line.key, line]));
  return Array.from({ length }, (_, at) => {
    const key = new Date(first + at * DAY_MS).toISOString().slice(0, 10);
    return byDay.get(key) ?? { key, input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  });
}
