import type { ReactNode } from 'react';
import { useApi } from '../../api';
import { Badge, Card, counted, Fold, Loaded, LongTable, Text, Time } from '../../ui';
import { gist } from '../../ui/marks';
import { ErasureFacts } from './erasure-facts';

const AUDIT_ENTRIES = 200;

export function PastErasures(): ReactNode {
  return (
    <Card title="Past erasures">
      <Loaded query={useApi('listErasures', {})}>
        {(erasures) => (
          <div>
            {erasures.length === 0 && <p className="muted">This workspace has no record of an erasure.</p>}
            {erasures
              .toSorted((a, b) => b.begunAt.localeCompare(a.begunAt))
              .map((erasure) => (
                <Fold
                  key={erasure.id}
                  summary={
                    <>
                      <b>{erasure.kind}</b>,{' '}
                      {erasure.endedAt ? counted(erasure.erased.rows ?? 0, 'row') : 'under way'}{' '}
                      {erasure.copies.length > 0 && (
                        <Badge tone="warning">{counted(erasure.copies.length, 'copy', 'copies')}</Badge>
                      )}{' '}
                      <span className="muted">
                        <Time at={erasure.begunAt} />
                      </span>
                    </>
                  }
                >
                  {() =>
                    erasure.endedAt ? (
                      <ErasureFacts record={erasure} isDone />
                    ) : (
                      <p className="muted">
                        Its record is complete once every service has confirmed its part.
                      </p>
                    )
                  }
                </Fold>
              ))}
          </div>
        )}
      </Loaded>
    </Card>
  );
}

export function AuditTrail(): ReactNode {
  return (
    <Card title="Audit trail">
      <Fold summary={`The last ${AUDIT_ENTRIES} entries`}>{() => <AuditEntries />}</Fold>
    </Card>
  );
}

function AuditEntries(): ReactNode {
  return (
    <Loaded query={useApi('listAudit', { limit: AUDIT_ENTRIES })}>
      {(entries) => (
        <LongTable
          label="Audit entries"
          first={20}
          rows={entries.toReversed()}
          empty={<p className="muted">Nothing has been done yet.</p>}
          columns={[
            { heading: 'When', cell: ({ at }) => <Time at={at} /> },
            { heading: 'What', cell: ({ type }) => <span className="nowrap">{type}</span> },
            { heading: 'Who', cell: ({ actor }) => <Text>{actor ?? 'Weir'}</Text> },
            {
              heading: 'Details',
              cell: ({ details }) => <Text mono>{gist(JSON.stringify(details), 400)}</Text>,
              optional: true,
            },
          ]}
        />
      )}
    </Loaded>
  );
}
