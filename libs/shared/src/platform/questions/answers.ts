import { setTimeout as sleep } from 'node:timers/promises';
import type { Question } from '../../contracts/questions';
import type { ServiceName } from '../../contracts/routes';
import { QUESTION_TIMEOUT_MS } from '../settings';
import type { ServiceSeal } from './service-seal';

type Handler = (payload: unknown) => Promise<unknown>;

/** A question on its way between two processes. Only one that may be asked again has an id. */
export interface SentQuestion {
  payload: unknown;
  id?: string;
}

/** The reply while the work goes on. The asker repeats the question under its id, which does not restart it. */
export const STILL_WORKING = 'still-working';
const STILL_WORKING_MS = 0.4 * QUESTION_TIMEOUT_MS;
const ANSWER_KEPT_MS = 10_000;

/** The questions that this process's services answer. Each registers its own as it is constructed. */
export class Answers {
  private readonly handlers = new Map<Question, Handler>();
  /** By the id that their asker gave them. */
  private readonly underWay = new Map<string, Promise<string>>();

  on<Payload, Answer>(
    question: Question<Payload, Answer>,
    handler: (payload: Payload) => Promise<Answer>,
  ): void {
    this.handlers.set(question, handler as Handler);
  }

  answer(question: Question, payload: unknown): Promise<unknown> {
    const handler = this.handlers.get(question);
    if (!handler) throw new Error(`The ${question.service} service does not answer "${question.name}".`);
    return handler(payload);
  }

  /** One service's handlers as other processes reach them: by name, and sealed both ways. */
  sealedHandlers(
    service: ServiceName,
    seal: ServiceSeal,
  ): Record<string, (sealed: string) => Promise<string>> {
    const questions = [...this.handlers.keys()].filter((question) => question.service === service);
    return Object.fromEntries(
      questions.map((question) => [question.name, (sealed) => this.answerSealed(question, sealed, seal)]),
    );
  }

  private async answerSealed(question: Question, sealed: string, seal: ServiceSeal): Promise<string> {
    const { payload, id } = seal.open<SentQuestion>(question, sealed);
    const begin = (): Promise<string> => seal.sealAnswer(() => this.answer(question, payload));
    if (id === undefined) return begin();
    const forget = (): unknown => setTimeout(() => this.underWay.delete(id), ANSWER_KEPT_MS).unref();
    const answer = this.underWay.get(id) ?? begin().finally(forget);
    this.underWay.set(id, answer);
    return Promise.race([answer, sleep(STILL_WORKING_MS, STILL_WORKING, { ref: false })]);
  }
}
