import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { EpisodeSummary } from '@weir/shared/contracts/api';
import { useApi, useMe } from '../../api';
import {
  Card,
  unlessRefused,
  Chart,
  type Column,
  Empty,
  formatNumber,
  Loaded,
  LocalOnlySwitch,
  LongTable,
  Page,
  Stats,
  Text,
  Time,
} from '../../ui';
import { ExportRun } from './export-run';
import { Extras, formatReward, Label, LocalOnlyNotice, runName, State } from './facts';

export function RunPage(): ReactNode {
  const id = useParams().id!;
  const { viewer, isAdmin } = useMe();
  const query = unlessRefused(useApi('showRun', { id, ...viewer }));
  return (
    <Page
      title="Run"
      heading={query.data?.name ? <Text>{runName(query.data)}</Text> : undefined}
      description={<Text mono>{id}</Text>}
      actions={
        <>
          <LocalOnlySwitch />
          {isAdmin && (
            <Link className="button" to={`/controls?${new URLSearchParams({ kind: 'run', target: id })}`}>
              Erase…
            </Link>
          )}
        </>
      }
    >
      <Loaded query={query}>
        {(run) => (
          <>
            <LocalOnlyNotice run={run} />
            <Stats
              items={{
                State: <State state={run.state} />,
                Agent: <Label>{run.agent}</Label>,
                Model: <Label>{run.model}</Label>,
                Started: <Time at={run.startedAt} />,
                Episodes: formatNumber(run.episodeCount),
                Steps: formatNumber(run.steps),
                Scored: formatNumber(run.scored),
                Errored: formatNumber(run.errored),
                'Mean reward': formatReward(run.meanReward),
              }}
            />
            {run.scored > 0 && (
              <Card title="Reward by episode">
                <Chart
                  kind={run.episodes.length > 60 ? 'lines' : 'bars'}
                  label="Reward by episode"
                  labels={run.episodes.map(({ number }) => `#${number}`)}
                  series={[{ name: 'Reward', values: run.episodes.map(({ reward }) => reward) }]}
                />
              </Card>
            )}
            {isAdmin && !run.localOnly && <ExportRun key={id} id={id} />}
            <LongTable
              label="Episodes"
              columns={columnsOf(id)}
              rows={run.episodes}
              empty={<Empty title="No episode has started" />}
            />
            <Extras
              values={{
                Directory: run.cwd,
                Manifest: run.manifest,
                Metadata: run.metadata,
                Outcome: run.outcome,
              }}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function columnsOf(run: string): Column<EpisodeSummary>[] {
  return [
    {
      heading: 'Episode',
      cell: ({ number }) => (
        <Link className="nowrap" to={`/runs/${run}/episodes/${number}`}>
          Episode {number}
        </Link>
      ),
    },
    { heading: 'Task', cell: ({ task }) => <Label>{task}</Label> },
    { heading: 'Agent', cell: ({ agent }) => <Label>{agent}</Label>, optional: true },
    { heading: 'State', cell: ({ state }) => <State state={state} />, optional: true },
    { heading: 'Steps', cell: ({ steps }) => formatNumber(steps), numeric: true, optional: true },
    { heading: 'Reward', cell: ({ reward }) => formatReward(reward), numeric: true },
  ];
}
