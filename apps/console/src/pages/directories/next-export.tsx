import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import type { DirectoryInfo, SinkInfo } from '@weir/shared/contracts/api';
import { useApi } from '../../api';
import { Button, Card, counted, formatNumber, formatReasons, Held, Loaded, Select, Text } from '../../ui';
import { ResumeDialog } from '../overview/resume-dialog';
import { type Totals, totalsOf } from './totals';

export function NextExport({ directories }: { directories: DirectoryInfo[] }): ReactNode {
  const [name, setName] = useState<string>();
  const [isResuming, setResuming] = useState(false);
  const navigate = useNavigate();
  return (
    <Loaded query={useApi('listSinks', {})}>
      {(sinks) => {
        const sink =
          sinks.find((each) => each.name === name) ?? sinks.find(({ paused }) => paused) ?? sinks[0];
        const actions = sink && (
          <div className="filters">
            {sinks.length > 1 && (
              <Select label="Sink" value={sink.name} onChange={(event) => setName(event.target.value)}>
                {sinks.map((each) => (
                  <option key={each.id}>{each.name}</option>
                ))}
              </Select>
            )}
            {sink.paused && !sink.heldSince && (
              <Button variant="primary" onClick={() => setResuming(true)}>
                Resume {sink.name}
              </Button>
            )}
          </div>
        );
        return (
          <Card title="Next export" actions={actions}>
            {sink ? (
              <SinkPreview sink={sink} />
            ) : (
              <Split {...totalsOf(directories)}>
                There is no sink yet. <code>weir sink add NAME TARGET --paused</code> adds one.
              </Split>
            )}
            {sink && sinks.length > 1 && <OthersBehind shown={sink.name} />}
            {sink && isResuming && (
              <ResumeDialog
                sink={sink}
                onClose={() => setResuming(false)}
                onResumed={() => void navigate('/overview')}
              />
            )}
          </Card>
        );
      }}
    </Loaded>
  );
}

function SinkPreview({ sink: { name, target } }: { sink: SinkInfo }): ReactNode {
  return (
    <Loaded query={useApi('previewSink', { name })}>
      {(counts) => (
        <>
          <Split {...counts}>
            To {name}, at <Text mono>{target}</Text>.{' '}
            {counts.rows + counts.withheld === 0 && 'It has caught up, so a rule now acts on later rows.'}
          </Split>
          <Held count={counts.held} />
        </>
      )}
    </Loaded>
  );
}

/** One sink's "0 rows" must not pass for all of them. */
function OthersBehind({ shown }: { shown: string }): ReactNode {
  const others = useApi('status', {}).data?.sinks.filter(
    ({ name, backlog }) => name !== shown && backlog > 0,
  );
  if (!others?.length) return null;
  const backlogs = others.map(({ name, backlog }) => `${name} is ${counted(backlog, 'row')} behind`);
  return (
    <p className="small">
      That is for {shown} alone: {backlogs.join(', ')}.
    </p>
  );
}

function Split({ rows, withheld, withheldBy, children }: Totals & { children: ReactNode }): ReactNode {
  return (
    <div className="split">
      <p role="status">
        Would send <strong>{counted(rows, 'row')}</strong> and withhold{' '}
        <strong>{formatNumber(withheld)}</strong>
      </p>
      <div className="split-bar">
        {rows > 0 && <i className="series-1" style={{ flexGrow: rows }} />}
        {withheld > 0 && <i className="series-3" style={{ flexGrow: withheld }} />}
      </div>
      <p className="muted small">
        {children} {withheld > 0 && `Withheld: ${formatReasons(withheldBy)}.`}
      </p>
    </div>
  );
}
