import type { ReactNode } from 'react';
import type { ErasurePreview } from '@weir/shared/api';
import { counted, formatNumber, LongTable, Notice, Text } from '../../ui';

const FIRST_ROWS = 3;

/** What goes or went besides the number of rows, and the copies that Weir cannot reach. */
export function ErasureFacts({ record }: { record: ErasurePreview }): ReactNode {
  const { erased, directories = [], afterPrivate = [], copies, unconfirmed = [] } = record;
  const others = Object.entries(erased).filter(([name, count]) => name !== 'rows' && count > 0);
  return (
    <>
      {copies.length + unconfirmed.length === 0 && <p className="muted">No sink has been sent any of it.</p>}
      <Objects label="Copies at sinks" objects={copies}>
        Weir cannot erase the copies at your sinks, which are in {counted(copies.length, 'object')}. Delete
        them there.
      </Objects>
      <Objects label="Possible copies" objects={unconfirmed}>
        These deliveries were cut short, and may have left copies.
      </Objects>
      {afterPrivate.length > 0 && (
        <Notice tone="warning">
          {counted(afterPrivate.length, 'session')} saw what is in it, and later rows may repeat that. Those
          rows are left, and stay withheld. To be rid of them, erase each session, here or with{' '}
          <code>weir erase --session ID</code>.
        </Notice>
      )}
      <LongTable
        label="Sessions that saw it"
        first={FIRST_ROWS}
        rows={afterPrivate}
        columns={[
          { heading: 'Session', cell: ({ session }) => <Text mono>{session}</Text> },
          { heading: 'Rows left', cell: ({ rows }) => formatNumber(rows), numeric: true },
        ]}
      />
      <LongTable
        label="Where the rows were written"
        first={FIRST_ROWS}
        rows={directories}
        columns={[
          { heading: 'Written in', cell: ({ dir }) => <Text mono>{dir ?? 'no directory'}</Text> },
          { heading: 'Rows', cell: ({ rows }) => formatNumber(rows), numeric: true },
        ]}
      />
      {others.length > 0 && (
        <p className="muted small">
          Also: {others.map(([name, count]) => `${name} (${formatNumber(count)})`).join(', ')}.
        </p>
      )}
    </>
  );
}

function Objects(props: {
  label: string;
  objects: { sink: string; location: string }[];
  children: ReactNode;
}): ReactNode {
  if (props.objects.length === 0) return null;
  return (
    <>
      <Notice tone="warning">{props.children}</Notice>
      <LongTable
        label={props.label}
        first={FIRST_ROWS}
        rows={props.objects}
        columns={[
          { heading: 'Sink', cell: ({ sink }) => <Text>{sink}</Text> },
          { heading: 'Object', cell: ({ location }) => <Text mono>{location}</Text> },
        ]}
      />
    </>
  );
}
