import {
  type InfiniteData,
  keepPreviousData,
  useInfiniteQuery,
  type UseInfiniteQueryResult,
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryResult,
} from '@tanstack/react-query';
import type { ReplyOf, RequestOf } from '@weir/shared/contracts/api';
import { type RouteName, UNPLACED_HEADER, WITHHELD_HEADER } from '@weir/shared/contracts/routes';
import { call, fetchApi } from './client';

export interface ReadOptions {
  enabled?: boolean;
  /** Reads again this long after each reply, while the tab is in view. */
  refreshMs?: number;
  /** Shows the last reply while the one for a new input is on its way. */
  keepPrevious?: boolean;
}

/** A reply of the query read, with the number of rows that the viewer was not shown. */
export interface Viewed<Name extends RouteName> {
  reply: ReplyOf<Name>;
  withheld: number;
  /** Those of them that are not known to be private. */
  unplaced: number;
}

export function useApi<Name extends RouteName>(
  name: Name,
  input: RequestOf<Name>,
  options?: ReadOptions,
): UseQueryResult<ReplyOf<Name>> {
  return useRead([name, input], (signal) => call(name, input, { signal }), options);
}

export function useViewed<Name extends RouteName>(
  name: Name,
  input: RequestOf<Name>,
  options?: ReadOptions,
): UseQueryResult<Viewed<Name>> {
  return useRead([name, input, 'viewed'], (signal) => view(name, input, signal), options);
}

/** `next` gives what to add to the input for the page after this one, or nothing at the end. */
export function usePages<Name extends RouteName>(
  name: Name,
  input: RequestOf<Name>,
  next: (reply: ReplyOf<Name>) => Partial<RequestOf<Name>> | null | undefined,
): UseInfiniteQueryResult<InfiniteData<Viewed<Name>>> {
  const first: Partial<RequestOf<Name>> = {};
  return useInfiniteQuery({
    queryKey: [name, input, 'pages'],
    queryFn: ({ pageParam, signal }) => view(name, { ...input, ...(pageParam as object) }, signal),
    initialPageParam: first,
    getNextPageParam: ({ reply }) => next(reply),
    refetchOnWindowFocus: false,
  });
}

/** A change. It stays pending until all that is on the screen has been read again. */
export function useAction<Name extends RouteName>(
  name: Name,
): UseMutationResult<ReplyOf<Name>, Error, RequestOf<Name>> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (input: RequestOf<Name>) => call(name, input),
    onSettled: () => {
      // Another page must not show, even for a moment, what has just been erased or made private.
      client.removeQueries({ type: 'inactive' });
      return client.invalidateQueries();
    },
    // The input may be a secret.
    gcTime: 0,
  });
}

function useRead<T>(
  queryKey: unknown[],
  read: (signal: AbortSignal) => Promise<T>,
  { enabled, refreshMs, keepPrevious }: ReadOptions = {},
): UseQueryResult<T> {
  return useQuery({
    queryKey,
    queryFn: ({ signal }) => read(signal),
    enabled,
    refetchInterval: refreshMs,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

async function view<Name extends RouteName>(
  name: Name,
  input: RequestOf<Name>,
  signal: AbortSignal,
): Promise<Viewed<Name>> {
  const response = await fetchApi(name, input, { signal });
  const withheld = Number(response.headers.get(WITHHELD_HEADER));
  const unplaced = Number(response.headers.get(UNPLACED_HEADER));
  return { reply: (await response.json()) as ReplyOf<Name>, withheld, unplaced };
}
