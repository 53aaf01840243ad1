import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ListedSession, Match } from '@weir/shared/contracts/api';
import { useMe, usePages } from '../../api';
import {
  Badge,
  counted,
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
  timeRangeOf,
  Text,
  Time,
  useFilters,
} from '../../ui';
import { gist } from '../../ui/marks';

export function SessionList(): ReactNode {
  const filters = useFilters();
  const { grep, dir, source } = filters;
  const input = { grep, dir, source, ...timeRangeOf(filters), ...useMe().viewer };
  const query = usePages('listSessions', input, ({ next }) => (next ? { cursor: next } : null));
  // A search gives an empty page when its time is up before it has found anything.
  const isSearching = query.data?.pages.at(-1)?.reply.sessions.length === 0;

  return (
    <Page
      title="Sessions"
      description="What your agents have said and done, newest first."
      actions={<LocalOnlySwitch />}
    >
      <Filters action="Search">
        <Field
          label="Search the transcripts"
          name="grep"
          type="search"
          placeholder="Plain text, in any letter case"
        />
        <Field label="Directory" name="dir" size={16} />
        <Field label="Source" name="source" size={10} placeholder="any" />
        <DayFields />
      </Filters>
      <Loaded query={query}>
        {({ pages }) => {
          // A session that grows between two pages can be on both.
          const sessions = new Map(
            pages
              .flatMap(({ reply }) => reply.sessions)
              .map((each) => [JSON.stringify([each.source, each.actor, each.session]), each]),
          );
          return (
            <>
              <LeftOut count={pages[0]!.withheld} unplaced={pages[0]!.unplaced} noun="row" />
              {sessions.size > 0 && (
                <ul className="card sessions" aria-label="Sessions">
                  {Array.from(sessions, ([key, session]) => (
                    <Listed key={key} session={session} grep={grep} />
                  ))}
                </ul>
              )}
              {sessions.size === 0 && !query.hasNextPage && (
                <NoSessions isFiltered={Object.keys(filters).length > 0} />
              )}
              <More query={query} keepsGoing={isSearching}>
                {isSearching ? 'Searching older sessions…' : 'Show older sessions'}
              </More>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function NoSessions({ isFiltered }: { isFiltered: boolean }): ReactNode {
  if (isFiltered)
    return (
      <Empty title="No session matches">
        <Link to="/sessions">Clear the search</Link>
      </Empty>
    );
  return (
    <Empty title="No sessions to show">
      Run <code>weir import</code> to record this machine’s transcripts.
    </Empty>
  );
}

function Listed({ session, grep }: { session: ListedSession; grep?: string }): ReactNode {
  const { session: id, title, source, actor, cwd, lastTime, rows, withheld, hidden, match } = session;
  const search = new URLSearchParams({ source, actor, ...(grep && { grep }) });
  return (
    <li>
      <Link to={`/sessions/${encodeURIComponent(id)}?${search}`}>
        <Text>{gist(title ?? '') || id}</Text>
      </Link>
      <p className="row muted small">
        <Badge>
          <Text>{gist(source, 30)}</Text>
        </Badge>
        {withheld === rows ? (
          <Badge tone="private">local-only</Badge>
        ) : (
          withheld + hidden > 0 && <Badge tone="private">{formatNumber(withheld + hidden)} withheld</Badge>
        )}
        {lastTime && <Time at={lastTime} />}
        <span>{counted(rows + hidden, 'row')}</span>
        {cwd && <Text mono>{cwd}</Text>}
      </p>
      {match && <Snippet match={match} />}
    </li>
  );
}

function Snippet({ match: { text, start, length } }: { match: Match }): ReactNode {
  return (
    <p className="snippet mono">
      <Text mono>{text.slice(0, start)}</Text>
      <mark>
        <Text mono>{text.slice(start, start + length)}</Text>
      </mark>
      <Text mono>{text.slice(start + length)}</Text>
    </p>
  );
}
