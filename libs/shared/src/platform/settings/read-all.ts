import { Problem } from '../../contracts/problems';

/** Calls every reader, and fails with the faults of them all. */
export function readAll<Values extends object>(readers: {
  [Name in keyof Values]: () => Values[Name];
}): Values {
  const faults = new Set<string>();
  const values = Object.entries<() => unknown>(readers).map(([name, read]) => {
    try {
      return [name, read()];
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      for (const fault of (error.details.faults as string[] | undefined) ?? [error.message])
        faults.add(fault);
      return [name, undefined];
    }
  });
  if (faults.size === 0) return Object.fromEntries(values) as Values;
  throw new Problem(400, 'invalid-setting', [...faults].join(' '), { faults: [...faults] });
}
