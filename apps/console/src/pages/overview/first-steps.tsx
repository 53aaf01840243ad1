import './first-steps.css';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { CLIENTS } from '@weir/agents/clients';
import { useMe } from '../../api';
import { Badge, Card } from '../../ui';

const CLIENT_NAMES = new Intl.ListFormat('en').format(CLIENTS.map(({ name }) => name));

/** Shown until a first row has left. */
export function FirstSteps({ hasRows, hasSink }: { hasRows: boolean; hasSink: boolean }): ReactNode {
  const { embedded } = useMe();
  const done = <Badge tone="good">done</Badge>;
  return (
    <Card title="First steps">
      <ol className="first-steps">
        <li>
          <h3>Record {hasRows && done}</h3>
          {embedded ? (
            <p>
              <code>weir import</code> reads this machine's {CLIENT_NAMES} transcripts.
            </p>
          ) : (
            <p>
              Forward rows from a laptop's sink, or send them to <code>POST /v1/rows</code>.
            </p>
          )}
        </li>
        <li>
          <h3>Add a paused sink {hasSink && done}</h3>
          <p>
            <code>
              weir sink add archive {embedded ? '~/archive' : 'TARGET'}{' '}
              <span className="nowrap">--paused</span>
            </code>
          </p>
        </li>
        <li>
          <h3>Review, then resume</h3>
          <p>Mark what is private, and see what would be sent.</p>
          <Link className={`button${hasRows ? ' button-primary' : ''}`} to="/directories">
            Review directories
          </Link>
        </li>
      </ol>
    </Card>
  );
}
