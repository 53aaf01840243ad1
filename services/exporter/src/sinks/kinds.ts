import { Problem } from '@weir/shared/contracts/problems';
import { dirKind } from './dir/dir-kind';
import { forwardKind } from './forward/forward-kind';
import { s3Kind } from './s3/s3-kind';
import { kafkaKind } from './kafka/kafka-kind';
import type { Sink } from './sink';
import type { SinkKind } from './sink-kind';
import { webhookKind } from './webhook/webhook-kind';

/** Of those that accept a target the last has it, as nearly anything could be a path. */
const KINDS: readonly SinkKind[] = [dirKind, s3Kind, webhookKind, forwardKind, kafkaKind];

export function kindOf({ kind }: Sink): SinkKind {
  return KINDS.find(({ name }) => name === kind)!;
}

export function kindFor(target: string): SinkKind {
  const kind = KINDS.findLast((candidate) => candidate.accepts(target));
  if (kind) return kind;
  const forms = KINDS.map(({ form }) => form);
  throw new Problem(
    400,
    'invalid-target',
    `A target is ${forms.slice(0, -1).join(', ')} or ${forms.at(-1)}.`,
  );
}
