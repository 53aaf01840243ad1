const FEW_KEYS = 16;
/** A plan for any value of such a filter can use no index for it. */
const OPTIONAL_FILTER = /\$\d+(::\S+)? (IS NULL|= '') OR/;

/** Whether a plan that is kept will do for the statement. Those on a few keys cost more to plan than to run. */
export function suitsOnePlan(sql: string, parameters: unknown[] | undefined): boolean {
  return (parameters?.every(isFewKeys) ?? false) && !OPTIONAL_FILTER.test(sql);
}

function isFewKeys(value: unknown): boolean {
  return Array.isArray(value) ? value.length <= FEW_KEYS && value.every(isPlain) : isPlain(value);
}

/** After an object that it cannot serialise, `pg` would go on using a statement that it has closed. */
function isPlain(value: unknown): boolean {
  return typeof value !== 'object' || value === null || value instanceof Date || Buffer.isBuffer(value);
}
