import type { Line } from '../../rows/lines/line-splitter';
import type { ParsedLine } from '../../rows/lines/parse-line';
import { isoTime } from '@weir/agents/iso-time';
import { findNear, hasReached } from './agent-files';
import type { LineSource } from './line-source';
import { IDLE_MS, msSinceChange } from '../sources/open-file';

/** Far longer than a client takes to write the call that started a sub-agent. */
const UNFLUSHED_MS = 60_000;
/** A line that this much follows has waited long enough. */
const TAIL_BYTES = 1024 * 1024;

/** The line cannot be judged until more has been written, so it and the rest of its file are left for a later import. */
export class LineWaits extends Error {}

/** Throws `LineWaits` for a line whose class may depend on lines that its client has yet to write. */
export class Waits {
  private tail: Buffer | undefined;

  constructor(private readonly source: LineSource) {}

  ifEarly({ bytes }: Line, { value }: ParsedLine): void {
    const { file, client } = this.source;
    const awaited = client.reader.awaits(value);
    if (!awaited || !file || file.isCompressed || msSinceChange(file.stats.mtimeMs) > awaited.withinMs)
      return;
    const tailBytes = TAIL_BYTES + bytes.length;
    if ((this.tail?.length ?? 0) < Math.min(tailBytes - TAIL_BYTES / 2, file.stats.size))
      this.tail = file.read(Math.max(0, file.stats.size - tailBytes), tailBytes);
    const at = this.tail!.lastIndexOf(bytes);
    if (at >= 0 && !this.tail!.includes(awaited.text, awaited.mayPrecede ? 0 : at + bytes.length))
      throw new LineWaits('A line was written ahead of those that place it, which are still to come.');
  }

  /** A new sub-agent or fork is judged by what its parent has seen, so it does not go first. */
  forParents({ value }: ParsedLine): void {
    const { file, format, client, depth, onParent } = this.source;
    if (!file || depth) return;
    const { links = [] } = client.reader.contextOf(value, format.firstSession);
    const prompter = links.find(({ kind }) => kind === 'prompt');
    const parents = [
      ...(prompter ? [prompter.session ?? format.firstSession] : []),
      ...(client.reader.kinship(value).origins ?? []),
    ];
    const time = isoTime(client.reader.timeOf(value)) ?? '';
    const ageMs = file.isIdle ? Infinity : Date.now() - Date.parse(time);
    for (const [at, parent] of parents.entries()) {
      const path = findNear(file.path, client.reader.parentFile(parent), parent);
      const isBehind =
        path === undefined
          ? ageMs < IDLE_MS
          : prompter &&
            at === 0 &&
            ageMs < UNFLUSHED_MS &&
            !hasReached(path, time, client.reader.spawnMark(value));
      if (isBehind) throw new LineWaits(`It waits for the transcript of its parent, ${parent}.`);
      if (path !== undefined) onParent?.(path);
    }
  }
}
