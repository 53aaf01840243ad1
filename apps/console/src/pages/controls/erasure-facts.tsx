import type { ReactNode } from 'react';
import type { ErasurePreview } from '@weir/shared/contracts/api';
import {
  aboutCopies,
  type Delivery,
  erasureRemarks,
  POSSIBLE_COPIES,
  SAW_IT,
  whereIs,
} from '@weir/shared/contracts/wording/erasure';
import { counted, formatNumber, LongTable, Notice, Text } from '../../ui';

const FIRST_ROWS = 3;

/** What goes or went besides the number of rows, and the copies that Weir cannot reach. */
export function ErasureFacts({
  record,
  isDone = false,
}: {
  record: ErasurePreview;
  isDone?: boolean;
}): ReactNode {
  const { erased, directories = [], afterPrivate = [], copies, unconfirmed = [] } = record;
  const { possibleCopies = [], openDirectories = [], revoked = [] } = record;
  const others = Object.entries(erased).filter(([name, count]) => name !== 'rows' && count > 0);
  return (
    <>
      {aboutCopies(record).map((text) =>
        record.incomplete ? (
          <Notice key={text} tone="warning">
            {text}
          </Notice>
        ) : (
          <p key={text} className="muted">
            {text}
          </p>
        ),
      )}
      <Objects label="Copies at sinks" objects={copies}>
        Weir cannot erase the copies at your sinks, which are in{' '}
        {counted(copies.length, 'delivery', 'deliveries')}. Delete them there.
      </Objects>
      <Objects label="Unconfirmed deliveries" objects={unconfirmed}>
        These deliveries were cut short, and may have left copies.
      </Objects>
      <Objects label="Possible copies" objects={possibleCopies}>
        {POSSIBLE_COPIES}.
      </Objects>
      {revoked.length > 0 && (
        <Notice tone="warning">
          Their tokens and sign-ins{' '}
          {isDone ? 'are revoked' : 'will be revoked, also the one that you are using'}.
        </Notice>
      )}
      <LongTable
        label="Their tokens"
        first={FIRST_ROWS}
        rows={revoked}
        columns={[
          { heading: 'Token', cell: ({ id }) => <Text mono>{id}</Text> },
          { heading: 'Role', cell: ({ role, isSignIn }) => (isSignIn ? `${role}, a sign-in` : role) },
        ]}
      />
      {erasureRemarks(record, isDone).map((text) => (
        <Notice key={text} tone="warning">
          {text}
        </Notice>
      ))}
      {openDirectories.length > 0 && (
        <Notice tone="warning">
          These directories in it are set to full, so their rows are left. Erase each by name.
        </Notice>
      )}
      <LongTable
        label="Open directories"
        first={FIRST_ROWS}
        rows={openDirectories}
        columns={[{ heading: 'Left', cell: (directory) => <Text mono>{directory}</Text> }]}
      />
      {afterPrivate.length > 0 && (
        <Notice tone="warning">
          {counted(afterPrivate.length, 'session')} saw what is in it, and later rows may repeat that.{' '}
          {SAW_IT} To be rid of them, erase each session, here or with <code>weir erase --session ID</code>.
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

function Objects(props: { label: string; objects: Delivery[]; children: ReactNode }): ReactNode {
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
          { heading: 'Where', cell: (delivery) => <Text mono>{whereIs(delivery)}</Text> },
        ]}
      />
    </>
  );
}
