import { Injectable } from '@nestjs/common';
import type { InBatch, Ingress, InStart } from '@weir/shared/platform/topics';
import { FilePlaces } from '../sources/file-places';
import { DeadLetters } from './dead-letters';

type Partition = Omit<InBatch, 'messages'>;

/**
 * Makes a dead letter of messages that Kafka deleted before they were read. It keeps its own place in each
 * partition, because the group's offset is reset, or has expired, just when there is a gap.
 */
@Injectable()
export class IngressGaps {
  constructor(
    private readonly places: FilePlaces,
    private readonly deadLetters: DeadLetters,
  ) {}

  /** Call it once the batch is stored, and before its offset is committed. */
  async pass(batch: InBatch, ingress: Ingress): Promise<void> {
    const { workspace, topic, partition, messages } = batch;
    const [first, last] = [messages[0], messages.at(-1)];
    if (!first || !last) return;
    // Transaction markers leave holes too, so the broker has the last word.
    if (first.offset > (await this.nextOffset(batch))) {
      const start = (await ingress.starts(topic)).find((one) => one.partition === partition);
      if (start) await this.check({ ...start, earliest: Math.min(start.earliest, first.offset) });
    }
    await this.places.saveAlone(workspace.id, [{ path: keyOf(batch), stamp: String(last.offset + 1) }]);
  }

  /** Finds the gaps that no message has come after. */
  async checkAll(ingress: Ingress): Promise<void> {
    for (const start of await ingress.starts()) await this.check(start);
  }

  private async check(start: InStart): Promise<void> {
    const { workspace, topic, partition, earliest, committed } = start;
    const offset = Math.max(committed, await this.nextOffset(start));
    if (earliest <= offset) return;
    const reason =
      `Kafka deleted offsets ${offset} to ${earliest - 1} before Weir had read them. ` +
      "Send those rows again, and consider raising the topic's retention.";
    const id = `gap ${partition} ${offset} ${earliest}`;
    await this.deadLetters.add(workspace, [{ id, topic, partition, offset, bytes: 0, reason }]);
  }

  private async nextOffset(partition: Partition): Promise<number> {
    const [kept] = await this.places.stamps(partition.workspace.id, [keyOf(partition)]);
    return Number(kept?.stamp ?? 0);
  }
}

function keyOf({ topic, partition }: Partition): string {
  return `ingress ${topic} ${partition}`;
}
