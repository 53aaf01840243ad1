import { pause } from '../waiting';
import type { Output } from './output';

const REFRESH_MS = 500;

/** While `work` runs, keeps a fixed or a changing line on a terminal. Quick work shows none. */
export async function withProgress<T>(
  output: Output,
  work: Promise<T>,
  describe: string | (() => Promise<string>),
): Promise<T> {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return work;
  const done = new AbortController();
  const refresh = async (): Promise<void> => {
    for (await pause(REFRESH_MS, done.signal); !done.signal.aborted; await pause(REFRESH_MS, done.signal)) {
      // Whatever is wrong, the work itself will report it.
      const line = typeof describe === 'string' ? describe : await describe().catch(() => undefined);
      if (!done.signal.aborted) output.progress(line);
    }
  };
  const refreshing = refresh();
  try {
    return await work;
  } finally {
    done.abort();
    output.progress(undefined);
    await refreshing;
  }
}
