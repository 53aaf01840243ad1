import { memo, type ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { asObject, textOf } from '@weir/agents/json';
import type { EpisodeStep, RequestOf } from '@weir/shared/contracts/api';
import { useApi, useMe, usePages } from '../../api';
import {
  Card,
  unlessRefused,
  Chart,
  type Column,
  Empty,
  Fold,
  formatNumber,
  JsonPassage,
  Loaded,
  LocalOnlySwitch,
  More,
  Page,
  Stats,
  Table,
  Text,
  Time,
} from '../../ui';
import { tryParseJson } from '../../ui/json';
import { gist } from '../../ui/marks';
import { Extras, formatReward, Label, LocalOnlyNotice, runName, State } from './facts';
import './runs.css';

type Episode = Pick<RequestOf<'listSteps'>, 'id' | 'number' | 'includeLocalOnly'>;

const COLUMNS: Column<EpisodeStep>[] = [
  { heading: 'Step', cell: ({ step }) => formatNumber(step), numeric: true },
  { heading: 'Action and observation', cell: ({ line }) => <Step line={line} /> },
  { heading: 'Reward', cell: ({ reward }) => formatReward(reward), numeric: true },
];

export function EpisodePage(): ReactNode {
  const { id = '', number = '' } = useParams();
  const { viewer } = useMe();
  const query = unlessRefused(useApi('showRun', { id, ...viewer }));
  const input = { id, number: Number(number), ...viewer };
  return (
    <Page
      title="Episode"
      heading={
        <>
          Episode <Text>{number}</Text>
        </>
      }
      description={
        <>
          of{' '}
          <Link to={`/runs/${encodeURIComponent(id)}`}>
            <Text>{query.data ? runName(query.data) : id}</Text>
          </Link>
        </>
      }
      actions={<LocalOnlySwitch />}
    >
      <Loaded query={query}>
        {(run) => {
          const episode = run.episodes.find((each) => each.number === input.number);
          if (!episode) return <Empty title="The run has no such episode" />;
          return (
            <>
              <LocalOnlyNotice run={run} />
              <Stats
                items={{
                  State: <State state={episode.state} />,
                  Task: <Label>{episode.task}</Label>,
                  Agent: <Label>{episode.agent}</Label>,
                  Started: <Time at={episode.startedAt} />,
                  Steps: formatNumber(episode.steps),
                  Reward: formatReward(episode.reward),
                }}
              />
              <Rewards episode={input} />
              <Extras values={{ Seed: episode.seed, Metadata: episode.metadata, Outcome: episode.outcome }} />
              <Steps episode={input} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Rewards({ episode }: { episode: Episode }): ReactNode {
  return (
    <Loaded query={useApi('listRewards', episode)}>
      {({ points, stepsPerPoint }) =>
        points.length > 0 && (
          <Card title="Reward by step">
            <Chart
              kind="lines"
              label="Reward by step"
              labels={points.map(({ step }) => formatNumber(step))}
              series={[
                {
                  name: stepsPerPoint > 1 ? `Mean of ${formatNumber(stepsPerPoint)} steps` : 'Reward',
                  values: points.map(({ reward }) => reward),
                },
                { name: 'Total so far', values: points.map(({ total }) => total) },
              ]}
            />
          </Card>
        )
      }
    </Loaded>
  );
}

function Steps({ episode }: { episode: Episode }): ReactNode {
  const query = usePages('listSteps', episode, ({ next }) => (next ? { cursor: next } : null));
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <div className="stack steps">
          <Table
            label="Steps"
            columns={COLUMNS}
            rows={pages.flatMap(({ reply }) => reply.steps)}
            rowKey={({ step }) => step}
            empty={<Empty title="No step has been recorded" />}
          />
          <More query={query}>Show later steps</More>
        </div>
      )}
    </Loaded>
  );
}

const Step = memo(function Step({ line }: { line: string }): ReactNode {
  const { action, observation = 'A very long step' } = asObject(asObject(tryParseJson(line))?.data) ?? {};
  // An imported trajectory's step has its words in `message`.
  const seen = asObject(observation)?.message || observation;
  const summary = (
    <>
      {action !== undefined && (
        <>
          <b>
            <Text mono>{gist(textOf(action), 60)}</Text>
          </b>{' '}
          →{' '}
        </>
      )}
      <Text mono>{gist(textOf(seen)) || '""'}</Text>
    </>
  );
  return <Fold summary={summary}>{() => <JsonPassage>{line}</JsonPassage>}</Fold>;
});
