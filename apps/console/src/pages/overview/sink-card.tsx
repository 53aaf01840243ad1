import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { ExportResult, SinkInfo, SinkStatus } from '@weir/shared/contracts/api';
import { useAction, useMe } from '../../api';
import {
  Badge,
  Button,
  Card,
  counted,
  Failure,
  formatBytes,
  formatNumber,
  formatReasons,
  Notice,
  Stats,
  Text,
  Time,
  type Tone,
} from '../../ui';
import { DeliveriesChart } from './deliveries-chart';
import { ResumeDialog } from './resume-dialog';

const TONES: Record<SinkStatus['state'], Tone> = {
  'caught-up': 'good',
  behind: 'info',
  waiting: 'warning',
  paused: 'neutral',
};

export function SinkCard({ status, info }: { status: SinkStatus; info: SinkInfo | undefined }): ReactNode {
  const { name, target, state, waiting, backlog, rows, bytes, withheld, withheldBy, lastDeliveredAt } =
    status;
  const { isAdmin } = useMe();
  const pause = useAction('pauseSink');
  const exporting = useAction('exportRows');
  const [isResuming, setResuming] = useState(false);
  const isPaused = state === 'paused';

  // One button for both, so that the focus stays on it.
  const actions = isAdmin && info && !info.heldSince && (
    <>
      {!isPaused && (
        <Button busy={exporting.isPending} onClick={() => exporting.mutate({ sink: name })}>
          Export now
        </Button>
      )}
      <Button busy={pause.isPending} onClick={() => (isPaused ? setResuming(true) : pause.mutate({ name }))}>
        {isPaused ? 'Resume' : 'Pause'}
      </Button>
    </>
  );

  return (
    <Card
      title={
        <span className="row">
          {name} <Badge tone={TONES[state]}>{state.replace('-', ' ')}</Badge>
        </span>
      }
      actions={actions}
    >
      <p className="muted">
        <Text mono>{target}</Text>
        {info && info.only.length > 0 && <Text>{` · only ${info.only.join(', ')}`}</Text>}
        {info && info.sources.length > 0 && <Text>{` · from ${info.sources.join(', ')}`}</Text>}
      </p>
      {waiting && <Wait {...waiting} />}
      <Failure error={pause.error ?? exporting.error} />
      {exporting.data && !waiting && <Exported {...exporting.data} />}
      <Stats
        items={{
          Shipped: formatNumber(rows),
          Withheld: formatNumber(withheld),
          'Rows behind': formatNumber(backlog),
          Size: formatBytes(bytes),
          'Last delivery': <Time at={lastDeliveredAt} ago />,
        }}
      />
      {rows + withheld > 0 && (
        <>
          <DeliveriesChart sink={name} />
          <p className="muted small">
            {withheld > 0 && `Withheld: ${formatReasons(withheldBy)}. `}
            <Link to={`/receipts?sink=${name}`}>See its receipts</Link>
          </p>
        </>
      )}
      {isResuming && <ResumeDialog sink={status} onClose={() => setResuming(false)} />}
    </Card>
  );
}

function Wait({ reason, remedy, since, nextTryAt }: NonNullable<SinkStatus['waiting']>): ReactNode {
  return (
    <Notice tone="warning">
      <Text block>{reason}</Text>
      {remedy && (
        <strong>
          <Text block>{remedy}</Text>
        </strong>
      )}
      <p className="small">
        Waiting since <Time at={since} />.{' '}
        {nextTryAt && (
          <>
            The next try is at <Time at={nextTryAt} />.
          </>
        )}
      </p>
    </Notice>
  );
}

function Exported({ rows, withheld, failed }: ExportResult): ReactNode {
  if (failed[0]) return <Failure error={failed[0].reason} />;
  return (
    <p role="status">
      Exported {counted(rows, 'row')}, and withheld {formatNumber(withheld)}.
    </p>
  );
}
