/** SQL: whether a hold of `ms` that runs `until` then has ended, or was dated by a clock that was ahead. */
export function hasLapsed(until: string, ms: number): string {
  return `(${until} <= now() OR ${until} > clock_timestamp() + interval '${2 * ms} milliseconds')`;
}
