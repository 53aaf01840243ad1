import type { ReactNode } from 'react';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { repairAdvice, verdictOn, whatWasNotRead } from '@weir/shared/contracts/wording';
import { LongTable, Notice, Text } from '../../ui';

export function Verification({ result }: { result: ReplyOf<'verifyReceipts'> }): ReactNode {
  const { checked, failed } = result;
  const warnings = [...whatWasNotRead(result), ...repairAdvice(result)];
  return (
    <>
      <Notice tone={failed.length > 0 ? 'danger' : checked > 0 && warnings.length === 0 ? 'good' : 'info'}>
        {verdictOn(result)}
      </Notice>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <LongTable
        label="Faults"
        rows={failed}
        columns={[
          { heading: 'Sink', cell: ({ sink }) => <Text>{sink}</Text> },
          {
            heading: 'Fault',
            cell: ({ reason, location }) => (
              <>
                <p>
                  <Text>{reason}</Text>
                </p>
                {location && (
                  <p className="muted small">
                    <Text mono>{location}</Text>
                  </p>
                )}
              </>
            ),
          },
        ]}
      />
    </>
  );
}
