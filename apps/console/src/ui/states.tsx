import type { ReactNode } from 'react';
import { messageOf } from '@weir/shared/contracts/problems';
import type { Tone } from './badge';
import { Button } from './controls';
import { Text } from './text';

export function Notice(props: { tone?: Tone; actions?: ReactNode; children: ReactNode }): ReactNode {
  const { tone = 'info', actions, children } = props;
  return (
    <div className={`notice tone-${tone}`} role={tone === 'danger' ? 'alert' : 'status'}>
      <div>{children}</div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <div className="muted">{children}</div>}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="loading muted" role="status" aria-busy="true">
      Loading…
    </div>
  );
}

/** Nothing, if there is no error. */
export function Failure({ error, retry }: { error: unknown; retry?: () => unknown }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="danger" actions={retry && <Button onClick={() => void retry()}>Try again</Button>}>
      <Text block>{messageOf(error)}</Text>
    </Notice>
  );
}

interface LoadedProps<T> {
  query: { data: T | undefined; error: unknown; refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** If reading again fails, the last reply stays, under the error. */
export function Loaded<T>({ query: { data, error, refetch }, children }: LoadedProps<T>): ReactNode {
  return (
    <>
      <Failure error={error} retry={refetch} />
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
