/** SQL: a hold of `ms` that runs `until` then is over. So is one that a clock which was ahead has dated. */
export function hasLapsed(until: string, ms: number): string {
  return `(${until} <= now() OR ${until} > clock_timestamp() + interval '${2 * ms} milliseconds')`;
}
