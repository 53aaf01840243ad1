import type { InfiniteData, UseInfiniteQueryResult } from '@tanstack/react-query';
import { useMemo } from 'react';
import type { SessionEntry } from '@weir/shared/contracts/api';
import { useMe, usePages, type Viewed } from '../../api';
import { patternFor } from '../../ui/marks';

const ROWS_A_PAGE = 500;
/** Another size is also another query, so all that a search has read through is never drawn at once. */
const ROWS_A_SEARCHED_PAGE = 1000;

interface Rows {
  query: UseInfiniteQueryResult<InfiniteData<Viewed<'readSession'>>>;
  entries: SessionEntry[];
  rowsRead: number;
  /** The last page had nothing to show. */
  isSearching: boolean;
}

/** A session's rows so far, or only those that hold a text. */
export function useRows(
  session: { id: string; source?: string; actor?: string },
  holding: string | undefined,
): Rows {
  const limit = holding ? ROWS_A_SEARCHED_PAGE : ROWS_A_PAGE;
  const query = usePages('readSession', { ...session, limit, ...useMe().viewer }, ({ next }) =>
    next ? { cursor: next } : null,
  );
  const { data } = query;
  const read = useMemo(() => {
    const pages = data?.pages.map(({ reply }) => reply.entries) ?? [];
    const patterns = holding && [holding, JSON.stringify(holding).slice(1, -1)].map(patternFor);
    const kept = pages.map((page) =>
      patterns
        ? page.filter((entry) => 'line' in entry && patterns.some((each) => each.test(entry.line)))
        : page,
    );
    const rowsRead = pages.flat().filter((entry) => 'line' in entry).length;
    return { entries: kept.flat(), rowsRead, isSearching: kept.at(-1)?.length === 0 };
  }, [data, holding]);
  return { query, ...read };
}
