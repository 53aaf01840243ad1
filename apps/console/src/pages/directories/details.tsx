import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { everyNode } from '@weir/shared/contracts/directory-tree';
import { useApi } from '../../api';
import { ClassBadge, counted, formatNumber, formatReasons, Notice, Text } from '../../ui';
import { ClassPicker, IgnoreExplained } from './class-picker';
import { totalsOf } from './totals';
import type { Node } from './tree-lines';

const CAUSES: Record<string, string> = {
  marker: 'the marker',
  rule: 'the rule on',
  default: "the workspace's default",
  unreadable: 'an unreadable place:',
  'relative-path': 'being a relative path:',
  'weir-data': "Weir's own data, in",
};

export function Details({ node }: { node: Node }): ReactNode {
  const { directory, name, rows, withheld, children } = node;
  const entry = node.entry!;
  const beneath = everyNode(children);
  const reasons = totalsOf([node, ...beneath].map((each) => each.entry!)).withheldBy;
  const hasShipped = useApi('status', {}).data?.sinks.some((sink) => sink.rows > 0);
  const causes = directory === null ? [] : entry.because;
  const holes = entry.class === 'full' ? [] : beneath.filter((each) => each.entry!.class === 'full');

  return (
    <section className="card stack" aria-label="Selected directory">
      <h2>
        <Text mono>{directory ?? name}</Text>
      </h2>
      <ul className="causes" aria-live="polite">
        {causes.map(({ by, at, class: privacy, note }, index) => (
          <li key={index}>
            <ClassBadge value={privacy} /> by {CAUSES[by] ?? by} {at && <Text mono>{at}</Text>}
            {note && (
              <small className="muted">
                <Text block>{note}</Text>
              </small>
            )}
          </li>
        ))}
      </ul>
      {entry.rule && entry.rule !== entry.class && (
        <Notice tone="warning">
          The rule here says {entry.rule}, but the directory is {entry.class ?? 'without a verdict'}: the
          strictest cause above wins.
          {entry.because.some(({ by }) => by === 'marker') && ' Only editing or deleting a marker lifts it.'}
        </Notice>
      )}
      {holes[0] && (
        <Notice tone="warning">
          {counted(holes.length, 'directory beneath it is', 'directories beneath it are')} still sent, because
          a deeper rule wins: see <Text mono>{holes[0].directory!}</Text>.
        </Notice>
      )}
      {directory === null ? (
        <p className="muted">
          These rows name no directory. Those sent through the API take the default. A transcript that never
          names one is local-only.
        </p>
      ) : (
        <ClassPicker key={directory} directory={directory} rule={entry.rule} />
      )}
      {directory !== null && entry.class === 'ignore' && <IgnoreExplained />}
      {hasShipped && withheld > 0 && entry.class !== 'ignore' && (
        <Notice>
          Withheld means from now on. What a sink got before stays there: the preview of an{' '}
          <Link to="/controls">erasure</Link> lists those copies.
        </Notice>
      )}
      <p className="muted">
        {counted(rows, 'row')} here{children.length > 0 && ' and beneath'}
        {withheld > 0 ? `, ${formatNumber(withheld)} withheld: ${formatReasons(reasons)}. ` : '. '}
        {directory !== null && rows > 0 && (
          <Link to={`/sessions?dir=${encodeURIComponent(directory)}`}>See its sessions</Link>
        )}
      </p>
    </section>
  );
}
