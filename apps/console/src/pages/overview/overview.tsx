import type { ReactNode } from 'react';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { useApi, useMe } from '../../api';
import { counted, Empty, Held, Loaded, Notice, Page, Text } from '../../ui';
import { FirstSteps } from './first-steps';
import { SinkCard } from './sink-card';

const LIVE = { refreshMs: 2000 };
/** Each count judges rows again. */
const SELDOM = { refreshMs: 30_000 };
const MOST_FILES = 5;

export function Overview(): ReactNode {
  const status = useApi('status', {}, LIVE);
  const held = useApi('countHeld', {}, SELDOM);
  const recorded = status.data && `${counted(status.data.rows, 'row')} recorded. `;
  return (
    <Page
      title="Overview"
      description={`${recorded ?? ''}What has left for each sink, and what was held back.`}
    >
      <Damage />
      <Imports />
      <Held count={held.isError ? undefined : held.data} />
      <Loaded query={status}>{(reply) => <Sinks {...reply} />}</Loaded>
    </Page>
  );
}

function Sinks({ rows, sinks }: ReplyOf<'status'>): ReactNode {
  const { isAdmin, deliversInBackground } = useMe();
  const infos = useApi('listSinks', {}, LIVE);
  const isFirstRun = sinks.every((sink) => sink.state === 'paused' && sink.rows === 0);
  if (!isAdmin && sinks.length === 0) return <Empty title="There are no sinks">An admin can add one.</Empty>;
  return (
    <>
      {isAdmin && isFirstRun && <FirstSteps hasRows={rows > 0} hasSink={sinks.length > 0} />}
      {!deliversInBackground && !isFirstRun && (
        <Notice>
          No server delivers in the background, so rows leave only with Export now or a command. For steady
          delivery, run <code>weir sync --watch</code>, and then <code>weir open</code> again.
        </Notice>
      )}
      <Loaded query={infos}>
        {(all) =>
          sinks.map((sink) => (
            <SinkCard key={sink.name} status={sink} info={all.find(({ name }) => name === sink.name)} />
          ))
        }
      </Loaded>
    </>
  );
}

function Damage(): ReactNode {
  const parts = useApi('listDamage', {}, SELDOM).data?.length;
  if (!parts) return null;
  return (
    <Notice tone="warning">
      {counted(parts, 'stored part is', 'stored parts are')} damaged, so some rows may be left out.{' '}
      <code>weir doctor</code> says which, and what to do.
    </Notice>
  );
}

function Imports(): ReactNode {
  const { embedded, isAdmin } = useMe();
  const waiting = useApi('importStatus', {}, { ...LIVE, enabled: embedded && isAdmin }).data?.waiting ?? [];
  if (waiting.length === 0) return null;
  return (
    <Notice tone="warning">
      <details>
        <summary>Lines in {counted(waiting.length, 'file')} are waiting to be recorded</summary>
        <ul>
          {waiting.slice(0, MOST_FILES).map(({ file, reason }) => (
            <li key={file}>
              <Text mono>{file}</Text>: <Text>{reason}</Text>
            </li>
          ))}
        </ul>
        {waiting.length > MOST_FILES && (
          <p>
            <code>weir status --json</code> lists them all.
          </p>
        )}
      </details>
    </Notice>
  );
}
