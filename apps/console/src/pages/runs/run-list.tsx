import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { RequestOf, RunSummary } from '@weir/shared/contracts/api';
import { useMe, useViewed } from '../../api';
import {
  Badge,
  ClassBadge,
  type Column,
  DayFields,
  Empty,
  Field,
  Filters,
  formatNumber,
  LeftOut,
  Loaded,
  LocalOnlySwitch,
  More,
  Page,
  Select,
  timeRangeOf,
  Table,
  Text,
  Time,
  useFilters,
} from '../../ui';
import { formatReward, Label, runName, State } from './facts';

const RUNS_A_PAGE = 100;

const COLUMNS: Column<RunSummary>[] = [
  {
    heading: 'Run',
    cell: (run) => (
      <>
        <Link to={`/runs/${run.id}`}>
          <Text>{runName(run)}</Text>
        </Link>{' '}
        {run.state === 'running' && <State state={run.state} />} {run.pinned && <Badge>pinned</Badge>}{' '}
        {run.localOnly && <ClassBadge value="local-only" />}
      </>
    ),
  },
  { heading: 'Agent', cell: ({ agent }) => <Label>{agent}</Label>, optional: true },
  { heading: 'Model', cell: ({ model }) => <Label>{model}</Label>, optional: true },
  { heading: 'Started', cell: ({ startedAt }) => <Time at={startedAt} />, optional: true },
  {
    heading: 'Episodes',
    cell: ({ episodeCount }) => formatNumber(episodeCount),
    numeric: true,
    optional: true,
  },
  { heading: 'Steps', cell: ({ steps }) => formatNumber(steps), numeric: true, optional: true },
  { heading: 'Scored', cell: ({ scored }) => formatNumber(scored), numeric: true, optional: true },
  { heading: 'Errored', cell: ({ errored }) => formatNumber(errored), numeric: true, optional: true },
  { heading: 'Mean reward', cell: ({ meanReward }) => formatReward(meanReward), numeric: true },
];

export function RunList(): ReactNode {
  const filters = useFilters();
  const { agent, model, task } = filters;
  const state = filters.state as RunSummary['state'] | undefined;
  const input = { agent, model, task, state, ...timeRangeOf(filters), ...useMe().viewer };
  return (
    <Page title="Runs" description="Evaluation runs, newest first." actions={<LocalOnlySwitch />}>
      <Filters action="Filter">
        <Field label="Agent" name="agent" size={12} />
        <Field label="Model" name="model" size={12} />
        <Field label="Task" name="task" size={12} />
        <Select label="State" name="state">
          <option value="">any</option>
          <option>running</option>
          <option>ended</option>
        </Select>
        <DayFields />
      </Filters>
      <Runs key={JSON.stringify(input)} input={input} isFiltered={Object.keys(filters).length > 0} />
    </Page>
  );
}

function Runs({ input, isFiltered }: { input: RequestOf<'listRuns'>; isFiltered: boolean }): ReactNode {
  const [limit, setLimit] = useState(RUNS_A_PAGE);
  const query = useViewed('listRuns', { ...input, limit }, { keepPrevious: true });
  const empty = isFiltered ? (
    <Empty title="No run matches">
      A name must match exactly. <Link to="/runs">Clear the filters</Link>
    </Empty>
  ) : (
    <Empty title="No runs to show">
      Record one with <code>weir/client</code>, or import ATIF trajectories.
    </Empty>
  );
  return (
    <Loaded query={query}>
      {({ reply, withheld }) => (
        <>
          <LeftOut count={withheld} noun="run" />
          <Table label="Runs" columns={COLUMNS} rows={reply} rowKey={({ id }) => id} empty={empty} />
          <More
            query={{
              hasNextPage: reply.length === limit || query.isPlaceholderData,
              isFetching: query.isFetching,
              isError: query.isError,
              fetchNextPage: () => setLimit(limit * 2),
            }}
          >
            Show older runs
          </More>
        </>
      )}
    </Loaded>
  );
}
