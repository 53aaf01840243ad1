import type { Topic } from '../connection/topics';

export interface QuestionMessage {
  name: string;
  payload: unknown;
}

/** A failure is a reply too: it shows that the service is there. */
export interface ReplyMessage {
  answer?: unknown;
  failure?: string;
}

export const MAX_QUESTION_BYTES = 4_000_000;

const MINUTE_MS = 60_000;

/** The partitions bound how many processes of a service answer. Any number may ask. */
export function questionTopics(prefix: string, service: string): { questions: Topic; replies: Topic } {
  const shape = {
    partitions: 8,
    config: {
      'retention.ms': 2 * MINUTE_MS,
      'segment.ms': MINUTE_MS,
      'max.message.bytes': MAX_QUESTION_BYTES + 100_000,
    },
  };
  const name = `${prefix}.ask.${service}`;
  // `.reply` is the suffix that NestJS expects.
  return { questions: { ...shape, name }, replies: { ...shape, name: `${name}.reply` } };
}

/** A message that NestJS passes on as it is, or undefined if it would be too large. */
export function asMessage(content: QuestionMessage | ReplyMessage): { value: string } | undefined {
  const value = JSON.stringify(content);
  return Buffer.byteLength(value) > MAX_QUESTION_BYTES ? undefined : { value };
}
