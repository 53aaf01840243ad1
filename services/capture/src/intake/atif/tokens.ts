import { asId, asObject, type JsonObject } from '@weir/agents/json';
import type { TokenCounts } from '@weir/shared/contracts/api';

/** ATIF has no member for cache writes. Harbor's converters put them in `extra`, under these names. */
const CACHE_WRITES = [
  'cache_creation_input_tokens',
  'cache_write_input_tokens',
  'cache_write_tokens',
  'input_cache_creation',
  'cacheWriteTokens',
].flatMap((name) => [name, `total_${name}`]);
/** For these agents Harbor leaves cache writes out of the prompt's tokens. */
const WRITES_APART: ReadonlySet<unknown> = new Set(['opencode', 'mimo', 'openclaw', 'rovodev-cli']);

export function stepTokens(step: JsonObject, trajectory: JsonObject): TokenCounts | undefined {
  // A copied step's tokens were counted where it first appeared.
  const metrics = step.is_copied_context === true ? undefined : asObject(step.metrics);
  if (!metrics) return undefined;
  const stated = [metrics.prompt_tokens, metrics.completion_tokens, metrics.cached_tokens];
  return tokensOf(trajectory, stated, cacheWritesIn(metrics));
}

/** Some converters add up everything but the cache writes. */
export function totalTokens(
  trajectory: JsonObject,
  steps: (TokenCounts | null | undefined)[],
): TokenCounts | undefined {
  const totals = asObject(trajectory.final_metrics);
  if (!totals) return undefined;
  const ofSteps = steps.reduce((sum, tokens) => sum + (tokens?.cacheWrite ?? 0), 0);
  const stated = [totals.total_prompt_tokens, totals.total_completion_tokens, totals.total_cached_tokens];
  return tokensOf(trajectory, stated, cacheWritesIn(totals) ?? (ofSteps || undefined));
}

/** ATIF counts cached tokens among the prompt's, and Weir counts them apart. */
function tokensOf(
  trajectory: JsonObject,
  stated: unknown[],
  cacheWrite: number | undefined,
): TokenCounts | undefined {
  const [prompt, output, cacheRead] = stated.map(asCount);
  if ((prompt ?? output ?? cacheRead ?? cacheWrite) === undefined) return undefined;
  const unread = prompt && Math.max(0, prompt - (cacheRead ?? 0));
  const holdsWrites =
    unread && cacheWrite && cacheWrite <= unread && !WRITES_APART.has(asObject(trajectory.agent)?.name);
  return { input: holdsWrites ? unread - cacheWrite : unread, output, cacheRead, cacheWrite };
}

function cacheWritesIn(metrics: JsonObject): number | undefined {
  const extra = asObject(metrics.extra);
  const counts = asObject(extra?.usage_totals) ?? extra;
  return counts && CACHE_WRITES.map((name) => asCount(counts[name])).find((count) => count !== undefined);
}

function asCount(value: unknown): number | undefined {
  return /^\d{1,15}$/.test(asId(value) ?? '') ? Number(value) : undefined;
}
