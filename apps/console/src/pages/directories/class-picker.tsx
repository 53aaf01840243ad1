import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { PrivacyClass } from '@weir/shared/contracts/privacy';
import { MEANINGS } from '@weir/shared/contracts/wording';
import { useAction } from '../../api';
import { Button, Confirm, Failure, Notice, Text } from '../../ui';

/** Null removes the rule. */
type Choice = PrivacyClass | null;

/** Buttons, not radios: an arrow key on its way past `full` must not send anything. */
export function ClassPicker({ directory, rule }: { directory: string; rule: Choice }): ReactNode {
  const set = useAction('setRule');
  const unset = useAction('unsetRule');
  const [asking, setAsking] = useState<Choice>();
  const last = set.submittedAt > unset.submittedAt ? set : unset;

  const apply = (choice: Choice): void => {
    const target = { kind: 'directory', target: directory } as const;
    setAsking(undefined);
    if (choice) set.mutate({ ...target, class: choice });
    else unset.mutate(target);
  };
  const choose = (choice: Choice): void => {
    if (choice === rule) return;
    const isHarmless = choice === 'local-only' || (choice === null && rule === 'full');
    if (isHarmless) apply(choice);
    else setAsking(choice);
  };

  return (
    <>
      <div className="class-picker" role="group" aria-label="Rule on this directory">
        {[null, ...(Object.keys(MEANINGS) as PrivacyClass[])].map((choice) => (
          <Button
            key={choice}
            aria-pressed={choice === rule}
            busy={last.isPending}
            onClick={() => choose(choice)}
          >
            <strong>{choice ?? 'no rule'}</strong>{' '}
            <small>{choice ? MEANINGS[choice] : 'as a wider rule or the default says'}</small>
          </Button>
        ))}
      </div>
      <Failure error={last.error} />
      {last.data?.liftedIgnore && (
        <Notice>
          Lines that were ignored stay unrecorded. <code>weir import --rescan</code> reads them again.
        </Notice>
      )}
      {last.data?.loosened && (
        <Notice>
          Rows that a sink has already withheld stay unsent. <code>weir sink backfill SINK</code> sends them.
        </Notice>
      )}
      {asking !== undefined && (
        <Confirm
          title={asking ? `Make this directory ${asking}?` : 'Remove this rule?'}
          action={asking ? `Make it ${asking}` : 'Remove the rule'}
          onConfirm={() => apply(asking)}
          onCancel={() => setAsking(undefined)}
        >
          <Text mono>{directory}</Text>
          {asking === 'ignore' ? (
            <IgnoreExplained />
          ) : (
            <p>
              Unless something stricter covers it, a running sink may send its rows, and those beneath it, at
              once.
            </p>
          )}
        </Confirm>
      )}
    </>
  );
}

export function IgnoreExplained(): ReactNode {
  return (
    <p>
      New rows here are not recorded. Those already recorded are hidden and not sent, but stay stored until
      you <Link to="/controls">erase them</Link>. What a sink already has stays there.
    </p>
  );
}
