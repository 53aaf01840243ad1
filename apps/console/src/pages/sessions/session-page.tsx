import { type ReactNode, useState } from 'react';
import { Link, useParams } from 'react-router';
import { useMe } from '../../api';
import {
  Checkbox,
  Empty,
  Field,
  Filters,
  unlessRefused,
  formatNumber,
  LeftOut,
  Loaded,
  LocalOnlySwitch,
  More,
  Page,
  Sought,
  Stats,
  Text,
  Time,
  useFilters,
} from '../../ui';
import { gist } from '../../ui/marks';
import { Transcript } from './transcript';
import { useRows } from './use-rows';

export function SessionPage(): ReactNode {
  const id = useParams().id!;
  const { grep, source, actor } = useFilters();
  const { viewer, isAdmin } = useMe();
  const [isRaw, setRaw] = useState(false);
  const [onlyMatches, setOnlyMatches] = useState(false);
  const holding = onlyMatches ? grep : undefined;
  const { query, entries, rowsRead, isSearching } = useRows({ id, source, actor }, holding);
  const read = unlessRefused({ ...query, data: query.data?.pages[0]?.reply });
  const session = read.data;

  return (
    <Page
      title="Session"
      heading={session?.title ? <Text>{gist(session.title, 120)}</Text> : undefined}
      description={
        <>
          <Text mono>{id}</Text>
          {session?.cwd && (
            <>
              {' '}
              in <Text mono>{session.cwd}</Text>
            </>
          )}
        </>
      }
      actions={
        <>
          <LocalOnlySwitch />

          {isAdmin && (
            <Link className="button" to={`/controls?${new URLSearchParams({ kind: 'session', target: id })}`}>
              Erase…
            </Link>
          )}
        </>
      }
    >
      <div className="filters finder">
        <Filters action="Find">
          <Field label="Find in this session" name="grep" type="search" />
          <input type="hidden" name="source" />
          <input type="hidden" name="actor" />
        </Filters>
        {grep && (
          <Checkbox
            label="Only rows that match"
            checked={onlyMatches}
            onChange={(event) => setOnlyMatches(event.target.checked)}
          />
        )}
        <Checkbox label="Raw rows" checked={isRaw} onChange={(event) => setRaw(event.target.checked)} />
      </div>
      <Loaded query={read}>
        {({ source, actor, firstTime, rows, withheld, hidden }) => (
          <>
            <Stats
              items={{
                Source: <Text>{source}</Text>,
                Actor: <Text>{actor}</Text>,
                Started: <Time at={firstTime} />,
                Rows: formatNumber(rows + hidden),
                Withheld: formatNumber(withheld + hidden),
              }}
            />
            <LeftOut count={hidden} unplaced={query.data?.pages[0]?.unplaced} noun="row" />
            <Sought value={grep}>
              {entries.length > 0 && (
                <Transcript
                  key={JSON.stringify([id, source, actor, isRaw, holding, viewer])}
                  entries={entries}
                  isRaw={isRaw}
                />
              )}
            </Sought>
            {entries.length === 0 && !query.hasNextPage && <Empty title="No row matches" />}
            <More query={query} keepsGoing={isSearching}>
              Read on ({formatNumber(rowsRead)} of {formatNumber(rows)} rows so far)
            </More>
          </>
        )}
      </Loaded>
    </Page>
  );
}
