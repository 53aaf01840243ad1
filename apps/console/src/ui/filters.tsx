import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { useSearchParams } from 'react-router';
import { UNPLACED } from '@weir/shared/contracts/wording';
import { useMe } from '../api';
import { Button, Field } from './controls';
import { counted } from './format';
import { Notice } from './states';

/** The filters in the address, less the empty ones. */
export function useFilters(): Record<string, string | undefined> {
  const [params] = useSearchParams();
  return Object.fromEntries(Array.from(params).filter(([, value]) => value !== ''));
}

/** Keeps its named fields in the address, so that Back and a reload keep them. A choice applies at once. */
export function Filters({ action, children }: { action?: string; children: ReactNode }): ReactNode {
  const [params, setParams] = useSearchParams();
  const ref = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    for (const field of ref.current!.querySelectorAll<HTMLInputElement | HTMLSelectElement>('[name]')) {
      const usual = field instanceof HTMLSelectElement ? field.options[0]?.value : '';
      field.value = params.get(field.name) ?? usual ?? '';
    }
  }, [params]);
  const apply = (): void =>
    setParams(
      Array.from(new FormData(ref.current!)).filter(([, value]) => value !== '') as [string, string][],
    );
  return (
    <form
      ref={ref}
      className="filters"
      role="search"
      onChange={(event) => event.target instanceof HTMLSelectElement && apply()}
      onSubmit={(event) => {
        event.preventDefault();
        apply();
      }}
    >
      {children}
      {action && <Button type="submit">{action}</Button>}
    </form>
  );
}

/** For `spanOf`. */
export function DayFields(): ReactNode {
  return (
    <>
      <Field label="From" name="first" type="date" />
      <Field label="To" name="last" type="date" />
    </>
  );
}

/** Both days whole, in the viewer's time zone. What is not a day is left for the server to refuse. */
export function timeRangeOf({ first, last }: Record<string, string | undefined>): {
  since?: string;
  until?: string;
} {
  const midnight = (day: string, daysLater: number): string => {
    const time = new Date(`${day}T00:00`);
    time.setDate(time.getDate() + daysLater);
    return Number.isNaN(time.getTime()) ? day : time.toISOString();
  };
  return { since: first && midnight(first, 0), until: last && midnight(last, 1) };
}

/** Says how many things the query read has left out. */
export function LeftOut({
  count,
  unplaced = 0,
  noun,
}: {
  count: number;
  unplaced?: number;
  noun: string;
}): ReactNode {
  const { isAdmin, viewer } = useMe();
  if (count === 0) return null;
  const why = viewer.includeLocalOnly
    ? 'What is ignored, or has no verdict, is never shown.'
    : isAdmin
      ? 'To include the local-only ones, tick “Show local-only rows”.'
      : 'Only an admin can see local-only ones.';
  return (
    <Notice tone="private">
      {count > unplaced && `${counted(count - unplaced, `private ${noun}`)} left out. `}
      {unplaced > 0 && (
        <>
          {counted(unplaced, noun)} left out, {UNPLACED}; <code>weir policy release</code> lets such rows
          go.{' '}
        </>
      )}
      {why}
    </Notice>
  );
}
