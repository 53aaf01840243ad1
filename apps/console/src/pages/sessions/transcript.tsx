import { type ReactNode, useMemo } from 'react';
import type { SessionEntry } from '@weir/shared/contracts/api';
import { REASONS } from '@weir/shared/contracts/wording';
import { ClassBadge, counted, Text } from '../../ui';
import { conversationOf, type Item, type Withheld } from './conversation';
import { EventView, RawRows } from './items';

export function Transcript({ entries, isRaw }: { entries: SessionEntry[]; isRaw: boolean }): ReactNode {
  const groups = useMemo(() => conversationOf(entries, isRaw), [entries, isRaw]);
  return (
    <section className="card transcript" aria-label="Transcript">
      {groups.map((group, at) => {
        if ('hidden' in group) {
          return (
            <p key={at} className="gap tone-private">
              {counted(group.hidden, 'withheld row')} not shown here
            </p>
          );
        }
        if (group.withheld) return <WithheldItems key={at} withheld={group.withheld} items={group.items} />;
        return <Items key={at} items={group.items} />;
      })}
    </section>
  );
}

function WithheldItems({ withheld, items }: { withheld: Withheld; items: Item[] }): ReactNode {
  return (
    <div className="withheld" role="group" aria-label="Withheld rows">
      <p className="tone-private">
        <ClassBadge value={withheld.class} /> Now withheld from every sink: {REASONS[withheld.reason]}{' '}
        {withheld.path && <Text mono>{withheld.path}</Text>}
      </p>
      <Items items={items} />
    </div>
  );
}

function Items({ items }: { items: Item[] }): ReactNode {
  return (
    <div className="items">
      {items.map((item, at) =>
        item.kind === 'raw' ? (
          <RawRows key={at} rows={item.rows} />
        ) : (
          <EventView key={at} event={item.event} row={item.row} result={item.answer?.result} />
        ),
      )}
    </div>
  );
}
