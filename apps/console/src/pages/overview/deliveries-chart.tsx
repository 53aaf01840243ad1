import type { ReactNode } from 'react';
import type { Bucket } from '@weir/shared/contracts/api';
import { useApi } from '../../api';
import { Chart, formatTime, Loaded } from '../../ui';
import { timeline } from './timeline';

const REFRESH_MS = 5000;
const LABELS: Record<Bucket, (at: string) => string> = {
  minute: (at) => formatTime(at).slice(11, 16),
  hour: (at) => formatTime(at).slice(5, 16),
  // Days are UTC's.
  day: (at) => at.slice(0, 10),
};

export function DeliveriesChart({ sink }: { sink: string }): ReactNode {
  const query = useApi('listDeliveries', { sink }, { refreshMs: REFRESH_MS });
  return (
    <Loaded query={query}>
      {({ bucket, sinks }) => {
        const points = timeline(sinks[0]?.points ?? [], bucket, query.dataUpdatedAt);
        return (
          <Chart
            kind="bars"
            height={130}
            label={`Rows shipped to ${sink} and withheld from it, by ${bucket}`}
            labels={points.map(({ at }) => LABELS[bucket](at))}
            series={[
              { name: `Shipped, by ${bucket}`, values: points.map(({ rows }) => rows) },
              { name: 'Withheld', values: points.map(({ withheld }) => withheld), colour: 3 },
            ]}
          />
        );
      }}
    </Loaded>
  );
}
