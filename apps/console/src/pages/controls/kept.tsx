import type { ReactNode } from 'react';
import type { ControlInfo } from '@weir/shared/contracts/api';
import { keptFor } from '@weir/shared/contracts/wording';
import { useApi } from '../../api';
import { Badge, Card, counted, Facts, Fold, Loaded, Notice, Table, Text, Time } from '../../ui';

export function RetentionPanel(): ReactNode {
  return (
    <Card title="Retention">
      <Loaded query={useApi('showRetention', {})}>
        {({ limits, warnings }) => (
          <>
            {!warnings && (
              <Notice tone="warning">
                The exporter did not answer, so a limit may be about to overtake a sink.
              </Notice>
            )}
            {warnings?.map(({ sink, class: name, rows, expiresAt }) => (
              <Notice key={`${sink} ${name}`} tone="warning">
                From <Time at={expiresAt} /> the limit on {name} deletes {counted(rows, 'row')} that sink{' '}
                {sink} has not passed. Let it catch up, or raise the limit.
              </Notice>
            ))}
            <Table
              label="Retention limits"
              rows={limits.toSorted(
                (a, b) => (b.seconds ?? Number.MAX_VALUE) - (a.seconds ?? Number.MAX_VALUE),
              )}
              rowKey={(limit) => limit.class}
              columns={[
                { heading: 'Class', cell: (limit) => <Text mono>{limit.class}</Text> },
                {
                  heading: 'Kept',
                  cell: (limit) => (
                    <>
                      <span className="nowrap">{keptFor(limit.seconds)}</span>{' '}
                      {limit.firm && <Badge tone="warning">firm</Badge>}
                    </>
                  ),
                },
              ]}
            />
            <p className="muted">
              Set a limit on rows or runs with <code>weir retention set</code>. It is firm: it does not wait
              for delivery.
            </p>
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function Classes(): ReactNode {
  return (
    <Card title="Classes of data">
      <Loaded query={useApi('listControls', {})}>
        {(controls) => (
          <div>
            {controls.map((control) => (
              <Fold
                key={control.class}
                summary={
                  <>
                    <b className="mono">{control.class}</b> <span className="muted">{control.retention}</span>
                  </>
                }
              >
                {() => <ClassFacts control={control} />}
              </Fold>
            ))}
          </div>
        )}
      </Loaded>
    </Card>
  );
}

function ClassFacts({ control }: { control: ControlInfo }): ReactNode {
  const items = {
    Kept: control.retention,
    Deleted: control.deletion,
    Owner: control.ownership,
    Export: control.export,
    Tables: control.tables.map(({ name }) => name).join(', ') || 'none',
  };
  return <Facts items={items} />;
}
