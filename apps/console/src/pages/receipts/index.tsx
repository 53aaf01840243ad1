import type { ReactNode } from 'react';
import type { Receipt } from '@weir/shared/contracts/api';
import { useAction, useApi, useMe, usePages } from '../../api';
import {
  Badge,
  Button,
  type Column,
  Empty,
  Facts,
  Failure,
  Filters,
  Fold,
  formatBytes,
  formatNumber,
  Loaded,
  More,
  Page,
  Select,
  Table,
  Text,
  Time,
  useFilters,
} from '../../ui';
import { Verification } from './verification';

const RECEIPTS_A_PAGE = 100;

export function ReceiptsSection(): ReactNode {
  const { sink } = useFilters();
  const { isAdmin } = useMe();
  const sinks = useApi('listSinks', {}).data ?? [];
  const query = usePages('listReceipts', { sink, limit: RECEIPTS_A_PAGE }, (page) =>
    page.length === RECEIPTS_A_PAGE ? { before: page[0]!.exportId } : null,
  );
  const verify = useAction('verifyReceipts');
  const isOfThisSink = verify.variables?.sink === sink;
  const verified = isOfThisSink ? verify.data : undefined;
  // A removed sink keeps its receipts, and a link may still name it.
  const names = new Set([...(sink ? [sink] : []), ...sinks.map(({ name }) => name)].sort());

  return (
    <Page
      title="Receipts"
      description="One for each object delivered, newest first. Verifying reads the objects back, and checks their hashes and that no rows are missing."
      actions={
        isAdmin && (
          <Button variant="primary" busy={verify.isPending} onClick={() => verify.mutate({ sink })}>
            {verify.isPending ? 'Verifying…' : sink ? 'Verify this sink' : 'Verify all'}
          </Button>
        )
      }
    >
      <Filters>
        <Select label="Sink" name="sink">
          <option value="">All sinks</option>
          {Array.from(names, (name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Filters>
      {isOfThisSink && <Failure error={verify.error} />}
      {verified && <Verification result={verified} />}
      <Loaded query={query}>
        {({ pages }) => (
          <Table
            label="Receipts"
            columns={columnsFor(new Set(verified?.failed.map(({ location }) => location)))}
            rows={pages.flatMap(({ reply }) => reply.toReversed())}
            rowKey={(_, at) => at}
            empty={
              <Empty title="Nothing has been delivered yet">
                A receipt appears here once a sink has taken its first rows.
              </Empty>
            }
          />
        )}
      </Loaded>
      <More query={query}>Show older receipts</More>
    </Page>
  );
}

function columnsFor(faulty: Set<string | null>): Column<Receipt>[] {
  return [
    {
      heading: 'Delivery',
      cell: (receipt) => (
        <Fold
          summary={
            <>
              <Time at={receipt.deliveredAt} /> {receipt.run && <Badge>run</Badge>}{' '}
              {faulty.has(receipt.location) && <Badge tone="danger">fault</Badge>}
            </>
          }
        >
          {() => <Details receipt={receipt} />}
        </Fold>
      ),
    },
    { heading: 'Sink', cell: ({ sink }) => <Text>{sink}</Text>, optional: true },
    { heading: 'Rows', cell: ({ rows }) => formatNumber(rows), numeric: true },
    { heading: 'Withheld', cell: ({ withheld }) => formatNumber(withheld), numeric: true, optional: true },
    { heading: 'Size', cell: ({ byteCount }) => formatBytes(byteCount), numeric: true, optional: true },
  ];
}

function Details({
  receipt: { sink, location, contentHash, exportId, run },
}: {
  receipt: Receipt;
}): ReactNode {
  const facts = {
    Sink: sink,
    Location: location,
    Hash: contentHash,
    'Export id': exportId,
    ...(run && { Run: run }),
  };
  return <Facts items={facts} mono />;
}
