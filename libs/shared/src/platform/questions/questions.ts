import { randomUUID } from 'node:crypto';
import { messageOf, Problem } from '../../contracts/problems';
import type { AnswerOf, PayloadOf, Question } from '../../contracts/questions';
import type { ServiceName } from '../../contracts/routes';
import { type Answers, type SentQuestion, STILL_WORKING } from './answers';
import type { ServiceSeal } from './service-seal';

/** Carries questions to one service in another process. */
export interface QuestionTransport {
  /** Questions with one `key` go to one replica. Rejects with `unanswered`. */
  ask(name: string, sealed: string, key?: string): Promise<string>;
}

export interface RemoteServices {
  transports: Partial<Record<ServiceName, QuestionTransport>>;
  seal: ServiceSeal;
}

/**
 * How a service asks another: by a function call within a process, and by a sealed message between two. A class that
 * needs only some questions names them, as in `Questions<typeof VERDICTS>`, and the compiler refuses it the rest.
 */
export class Questions<Allowed extends Question = Question> {
  constructor(
    private readonly local: Answers,
    private readonly remote?: RemoteServices,
  ) {}

  isLocal({ service }: Allowed): boolean {
    return !this.remote?.transports[service];
  }

  /** Not from inside a transaction. A rejection means that there is no answer. */
  async ask<Asked extends Allowed>(question: Asked, payload: PayloadOf<Asked>): Promise<AnswerOf<Asked>> {
    const transport = this.remote?.transports[question.service];
    if (!transport) return this.local.answer(question, payload);
    const { seal } = this.remote;
    const sent: SentQuestion = { payload, id: question.isQuick ? undefined : randomUUID() };
    let reply: string;
    do reply = await transport.ask(question.name, seal.seal(question, sent), sent.id);
    while (reply === STILL_WORKING);
    try {
      return seal.openAnswer<AnswerOf<Asked>>(reply);
    } catch (refusal) {
      throw question.failsAsUnavailable ? unanswered(question.service, messageOf(refusal)) : refusal;
    }
  }
}

export function unanswered(service: string, reason: string): Problem {
  const message = `The ${service} service did not answer: ${reason.replace(/\.$/, '')}.`;
  return new Problem(503, `${service}-unavailable`, message);
}
