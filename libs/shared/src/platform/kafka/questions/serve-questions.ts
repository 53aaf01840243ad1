import { setImmediate as nextTurn } from 'node:timers/promises';
import { ServerKafka } from '@nestjs/microservices';
import type { EachMessagePayload } from 'kafkajs';
import { report } from '../../logging';
import { asProblem, codeOf, Problem } from '../../../contracts/problems';
import { type KafkaConnection, CONSUMER_OPTIONS, PRODUCER_OPTIONS } from '../connection/connection';
import { untilJoinable } from '../connection/readiness';
import { Reconnecting } from '../connection/reconnecting';
import { ensureTopic } from '../connection/topics';
import { QUESTION_TIMEOUT_MS } from '../../settings';
import type { KafkaSettings } from '../kafka-settings';
import {
  asMessage,
  MAX_QUESTION_BYTES,
  type QuestionMessage,
  questionTopics,
  type ReplyMessage,
} from './question-topics';

/** By question name. Around a crash or a rebalance, a question can reach a handler twice. */
type QuestionHandlers = Record<string, (payload: never) => Promise<unknown>>;

export interface Answering {
  /** False while Kafka cannot be reached. */
  readonly connected: boolean;
  close(): Promise<void>;
}

const MAX_OPEN_QUESTIONS = 1024;

/** Answers a service's questions until closed. Resolves after the first attempt to join, even a failed one. */
export async function serveQuestions(
  settings: KafkaSettings,
  service: string,
  handlers: QuestionHandlers,
): Promise<Answering> {
  const { questions, replies } = questionTopics(settings.prefix, service);
  // One part longer than a sink's group, `<prefix>.<workspace>.<sink>`, so that no tenant's names can match it.
  const groupId = `${questions.name}.answers`;
  let openQuestions = 0;
  let serving: KafkaConnection | undefined;

  async function handle(question: Partial<QuestionMessage>): Promise<unknown> {
    const busy = ++openQuestions > MAX_OPEN_QUESTIONS;
    const reply = busy ? { failure: 'it has too many questions open' } : await replyTo(question, handlers);
    openQuestions--;
    return asMessage(reply) ?? { failure: `the answer is over the limit of ${MAX_QUESTION_BYTES} bytes` };
  }

  const server = new Reconnecting(settings, `answering as the ${service} service`, async (connection) => {
    await ensureTopic(connection, questions);
    await ensureTopic(connection, replies);
    await untilJoinable(connection, groupId);
    const nest = new QuestionServer(connection, groupId, replies.name);
    nest.addHandler(questions.name, handle);
    connection.onDispose(() => nest.close());
    await nest.listen((error) => error && connection.end(error));
    serving = connection;
  });
  await server.keepOpen();
  return {
    get connected() {
      return serving?.ended.aborted === false;
    },
    close: () => server.close(),
  };
}

async function replyTo(
  { name, payload }: Partial<QuestionMessage>,
  handlers: QuestionHandlers,
): Promise<ReplyMessage> {
  const handler = typeof name === 'string' && Object.hasOwn(handlers, name) ? handlers[name] : undefined;
  if (!handler) return { failure: 'it does not know this question' };
  try {
    return { answer: await handler(payload as never) };
  } catch (error) {
    const problem = asProblem(error);
    if (error instanceof Problem || problem.code === 'database-unavailable')
      return { failure: problem.message };
    // Any other error's message may quote what it was working on.
    const kind = codeOf(error) ?? (error as Partial<Error> | undefined)?.name;
    report('question-failed', { error }, `The question "${name}" failed with ${kind}.`);
    return { failure: `it failed with ${kind}` };
  }
}

class QuestionServer extends ServerKafka {
  private joinedAt = 0;
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    private readonly connection: KafkaConnection,
    groupId: string,
    private readonly replyTopic: string,
  ) {
    super({
      client: connection.config,
      postfixId: '',
      consumer: { ...CONSUMER_OPTIONS, groupId },
      producer: PRODUCER_OPTIONS,
      // A question asked just before the first start is still waited for.
      subscribe: { fromBeginning: true },
    });
  }

  /** Does not wait for the answer, as NestJS would: a slow question must not hold up the next. */
  override getMessageHandler(): (payload: EachMessagePayload) => Promise<void> {
    return (payload) => {
      // Measured from the join and not from now, so that clocks that differ cannot fail every question.
      const abandoned = Number(payload.message.timestamp) < this.joinedAt - QUESTION_TIMEOUT_MS;
      if (!abandoned)
        void this.track(this.handleMessage(payload).catch((error: unknown) => this.connection.end(error)));
      return Promise.resolve();
    };
  }

  override sendMessage(
    ...args: Parameters<ServerKafka['sendMessage']>
  ): ReturnType<ServerKafka['sendMessage']> {
    return this.track(
      super.sendMessage(...args).catch((error: unknown) => {
        this.connection.end(error);
        return [];
      }),
    );
  }

  /** Finishes the open questions first: their offsets are committed, so no other replica would answer them. */
  override async close(): Promise<void> {
    await this.consumer?.disconnect();
    do {
      await Promise.all(this.underWay);
      // NestJS sends an answer a moment after its handler has returned.
      await nextTurn();
    } while (this.underWay.size > 0);
    await super.close();
  }

  private track<Result>(work: Promise<Result>): Promise<Result> {
    this.underWay.add(work);
    return work.finally(() => this.underWay.delete(work));
  }

  protected override canReplyOn(topic: string): boolean {
    return topic === this.replyTopic;
  }

  protected override registerConsumerEventListeners(): void {
    if (!this.consumer) return;
    this.connection.watch(this.consumer);
    this.consumer.on(this.consumer.events.GROUP_JOIN, () => (this.joinedAt = Date.now()));
  }
}
