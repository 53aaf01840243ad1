import type { ReactNode } from 'react';
import { Link, useMatch } from 'react-router';
import type { SinkInfo } from '@weir/shared/contracts/api';
import { useAction, useApi } from '../../api';
import { Confirm, counted, formatNumber, Loaded, Table, Text } from '../../ui';

const MOST_DIRECTORIES = 6;

interface ResumeProps {
  sink: Pick<SinkInfo, 'name' | 'target'>;
  onResumed?: () => void;
  onClose: () => void;
}

/** What is sent cannot be taken back, so this shows it first. */
export function ResumeDialog({ sink: { name, target }, onResumed, onClose }: ResumeProps): ReactNode {
  const preview = useApi('previewSink', { name });
  const resume = useAction('resumeSink');
  const isReviewing = useMatch('/directories') !== null;
  const onSuccess = (): void => {
    onClose();
    onResumed?.();
  };
  return (
    <Confirm
      title={`Resume ${name}?`}
      action="Resume"
      busy={resume.isPending || (preview.isFetching && resume.isIdle && !preview.isFetchedAfterMount)}
      error={resume.error}
      onConfirm={() => resume.mutate({ name }, { onSuccess })}
      onCancel={onClose}
    >
      <Loaded query={preview}>
        {({ rows, withheld, directories }) => {
          const sending = directories.filter((each) => each.rows > 0).sort((a, b) => b.rows - a.rows);
          return (
            <>
              <p>
                It will send <strong>{counted(rows, 'row')}</strong> to <Text mono>{target}</Text>, and later
                ones that the rules allow. It will withhold {formatNumber(withheld)}.
              </p>
              {sending.length > 0 && (
                <Table
                  label="Directories that would be sent"
                  rows={sending.slice(0, MOST_DIRECTORIES)}
                  rowKey={(_, at) => at}
                  columns={[
                    {
                      heading: 'From',
                      cell: ({ directory }) => <Text mono>{directory ?? '(no directory)'}</Text>,
                    },
                    { heading: 'Rows', numeric: true, cell: (each) => formatNumber(each.rows) },
                  ]}
                />
              )}
              {sending.length > MOST_DIRECTORIES && (
                <p className="muted">And from {formatNumber(sending.length - MOST_DIRECTORIES)} more.</p>
              )}
            </>
          );
        }}
      </Loaded>
      <p className="muted">
        Weir cannot take back what it has sent.{' '}
        {!isReviewing && <Link to="/directories">Review the directories</Link>}
      </p>
    </Confirm>
  );
}
