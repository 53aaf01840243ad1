import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { UsageGrouping, UsageLine } from '@weir/shared/contracts/api';
import { useMe, useViewed } from '../../api';
import {
  Card,
  Chart,
  Checkbox,
  type Column,
  DayFields,
  Empty,
  Field,
  Filters,
  formatNumber,
  LeftOut,
  Loaded,
  LocalOnlySwitch,
  LongTable,
  Notice,
  Page,
  Select,
  timeRangeOf,
  Stats,
  Text,
  useFilters,
} from '../../ui';
import { everyDay } from './days';

const GROUPINGS: Record<UsageGrouping, string> = {
  day: 'Day',
  model: 'Model',
  dir: 'Directory',
  session: 'Session',
};
const KINDS = [
  ['input', 'Input'],
  ['output', 'Output'],
  ['cacheRead', 'Cache read'],
  ['cacheWrite', 'Cache write'],
] as const;
const MOST_BARS = 12;

export function UsageSection(): ReactNode {
  const filters = useFilters();
  const { dir, source } = filters;
  const by = Object.hasOwn(GROUPINGS, filters.by ?? '') ? (filters.by as UsageGrouping) : 'day';
  const { viewer } = useMe();
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  const query = useViewed('usage', { by, dir, source, timeZone, ...timeRangeOf(filters), ...viewer });
  const [chartsCache, setChartsCache] = useState(true);
  const title = `Tokens by ${GROUPINGS[by].toLowerCase()}`;

  return (
    <Page
      title="Usage"
      description={`Tokens, with each reply counted once. Days are in ${timeZone}.`}
      actions={<LocalOnlySwitch />}
    >
      <Filters action="Filter">
        <Select label="By" name="by">
          {Object.entries(GROUPINGS).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </Select>
        <Field label="Directory" name="dir" size={16} />
        <Field label="Source" name="source" size={10} placeholder="any" />
        <DayFields />
      </Filters>
      <Loaded query={query}>
        {({ reply: lines, withheld, unplaced }) => {
          const bars = by === 'day' ? everyDay(lines) : lines.slice(0, MOST_BARS);
          const series = KINDS.slice(0, chartsCache ? 4 : 2).map(([kind, name]) => ({
            name,
            values: bars.map((line) => line[kind]),
          }));
          return (
            <>
              <LeftOut count={withheld} unplaced={unplaced} noun="row" />
              {viewer.includeLocalOnly && (
                <Notice tone="private">These figures include local-only rows.</Notice>
              )}
              {lines.length > 0 && (
                <Stats
                  items={Object.fromEntries(
                    KINDS.map(([kind, name]) => [
                      name,
                      formatNumber(lines.reduce((sum, line) => sum + line[kind], 0)),
                    ]),
                  )}
                />
              )}
              {lines.length > 0 && (
                <Card
                  title={by !== 'day' && lines.length > MOST_BARS ? `${title}: the top ${MOST_BARS}` : title}
                  actions={
                    <Checkbox
                      label="Chart cached tokens"
                      checked={chartsCache}
                      onChange={(event) => setChartsCache(event.target.checked)}
                    />
                  }
                >
                  <Chart
                    kind="bars"
                    label={title}
                    height={220}
                    labels={bars.map(({ key }) => key ?? 'unknown')}
                    series={series}
                  />
                </Card>
              )}
              <LongTable
                label={title}
                columns={columnsFor(by)}
                rows={by === 'day' ? lines.toReversed() : lines}
                empty={
                  <Empty title="No tokens to count">
                    Run <code>weir import</code> to record transcripts, or widen the filters.
                  </Empty>
                }
              />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function columnsFor(by: UsageGrouping): Column<UsageLine>[] {
  return [
    { heading: GROUPINGS[by], cell: ({ key }) => <Group by={by} name={key} /> },
    ...KINDS.map(([kind, heading]) => ({
      heading,
      cell: (line: UsageLine) => formatNumber(line[kind]),
      numeric: true,
      optional: true,
    })),
    {
      heading: 'Total',
      cell: (line) => formatNumber(KINDS.reduce((sum, [kind]) => sum + line[kind], 0)),
      numeric: true,
    },
  ];
}

function Group({ by, name }: { by: UsageGrouping; name: string | null }): ReactNode {
  if (name === null) return <span className="muted">unknown</span>;
  if (by === 'day' || by === 'model') return <Text>{name}</Text>;
  const to =
    by === 'dir'
      ? `/sessions?${new URLSearchParams({ dir: name })}`
      : `/sessions/${encodeURIComponent(name)}`;
  return (
    <Link to={to}>
      <Text mono>{name}</Text>
    </Link>
  );
}
