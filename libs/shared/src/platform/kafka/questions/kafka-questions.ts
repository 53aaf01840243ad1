import { once } from 'node:events';
import CircuitBreaker from 'opossum';
import { firstValueFrom, fromEvent, map, race, timeout, TimeoutError } from 'rxjs';
import { codeOf, messageOf } from '../../../contracts/problems';
import { type QuestionTransport, unanswered } from '../../questions';
import { Reconnecting } from '../connection/reconnecting';
import { QUESTION_TIMEOUT_MS } from '../../settings';
import type { KafkaSettings } from '../kafka-settings';
import { QuestionClient } from './question-client';
import { asMessage, MAX_QUESTION_BYTES, questionTopics, type ReplyMessage } from './question-topics';

const TRIAL_WAIT_MS = 1000;
const BREAKER_REASONS: Record<string, string> = {
  ETIMEDOUT: `no reply came within ${QUESTION_TIMEOUT_MS / 1000} s`,
  EOPENBREAKER: 'its last questions went unanswered',
  ESHUTDOWN: 'this process is stopping',
};

/** Carries questions to another service over Kafka. It connects at the first question, and again after a failure. */
export class KafkaQuestions implements QuestionTransport {
  private readonly client: Reconnecting<QuestionClient>;
  private readonly breaker: CircuitBreaker<[message: object], ReplyMessage>;
  private trial: Promise<unknown> | undefined;

  constructor(
    settings: KafkaSettings,
    private readonly service: string,
  ) {
    const { questions, replies } = questionTopics(settings.prefix, service);
    this.client = new Reconnecting(settings, `asking the ${service} service`, (connection) =>
      QuestionClient.open(connection, questions, replies),
    );
    this.breaker = new CircuitBreaker((message: object) => this.send(questions.name, message), {
      timeout: QUESTION_TIMEOUT_MS,
      resetTimeout: 1000,
      // So that one slow question does not fail the others.
      volumeThreshold: 3,
      rollingPercentilesEnabled: false,
      enableSnapshots: false,
    });
  }

  /**
   * Rejects with a 503 `<service>-unavailable`, whatever went wrong. Replicas take questions in turn, but questions
   * with the same `key` go to the same replica.
   */
  async ask<T>(name: string, payload: unknown, key?: string): Promise<T> {
    const message = asMessage({ name, payload });
    if (!message)
      throw unanswered(this.service, `the question is over the limit of ${MAX_QUESTION_BYTES} bytes`);
    if (this.breaker.halfOpen && !this.breaker.pendingClose) await this.awaitTrial();
    const reply = await this.breaker.fire({ ...message, key }).catch((error: unknown) => {
      throw unanswered(this.service, BREAKER_REASONS[codeOf(error) ?? ''] ?? messageOf(error));
    });
    if (reply.failure !== undefined) throw unanswered(this.service, reply.failure);
    return reply.answer as T;
  }

  async close(): Promise<void> {
    this.breaker.shutdown();
    await this.client.close();
  }

  /** Waits for the breaker's one trial question, so that the others need not fail if the service is back. */
  private async awaitTrial(): Promise<void> {
    this.trial ??= once(this.breaker, 'close', { signal: AbortSignal.timeout(TRIAL_WAIT_MS) })
      .catch(() => undefined)
      .finally(() => (this.trial = undefined));
    await this.trial;
  }

  private async send(topic: string, message: object): Promise<ReplyMessage> {
    const deadline = performance.now() + QUESTION_TIMEOUT_MS;
    return this.client.use(async (client, connection) => {
      // Connecting can take so long that the asker has already been told of a failure.
      if (performance.now() > deadline) throw new Error('Connecting to Kafka took too long.');
      const ended = fromEvent(connection.ended, 'abort').pipe(
        map(() => {
          throw connection.ended.reason;
        }),
      );
      try {
        // The breaker's timeout comes first. This one makes NestJS forget the question.
        const reply = race(client.send<ReplyMessage>(topic, message), ended).pipe(
          timeout(QUESTION_TIMEOUT_MS + 100),
        );
        return await firstValueFrom(reply);
      } catch (error) {
        if (!(error instanceof TimeoutError)) connection.end(error);
        throw error;
      }
    });
  }
}
