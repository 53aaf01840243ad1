import {
  type LeaseRequest,
  PolicyQuestions,
  type VerdictsAnswer,
  type VerdictsQuestion,
} from '../../../contracts/privacy';
import type { KafkaSettings } from '../kafka-settings';
import { KafkaQuestions } from './kafka-questions';
import { type Answering, type QuestionHandlers, serveQuestions } from './serve-questions';

const SERVICE = 'policy';

export class KafkaPolicyQuestions extends PolicyQuestions {
  private readonly questions: KafkaQuestions;

  constructor(settings: KafkaSettings) {
    super();
    this.questions = new KafkaQuestions(settings, SERVICE);
  }

  verdicts(question: VerdictsQuestion): Promise<VerdictsAnswer> {
    return this.questions.ask('verdicts', question);
  }

  holdLease(request: LeaseRequest): Promise<{ granted: boolean }> {
    return this.questions.ask('holdLease', request);
  }

  releaseLease(request: LeaseRequest): Promise<{ released: boolean }> {
    return this.questions.ask('releaseLease', request);
  }

  close(): Promise<void> {
    return this.questions.close();
  }
}

export function answerPolicyQuestions(
  settings: KafkaSettings,
  answers: PolicyQuestions,
  others: QuestionHandlers = {},
): Promise<Answering> {
  return serveQuestions(settings, SERVICE, {
    ...others,
    verdicts: (question: VerdictsQuestion) => answers.verdicts(question),
    holdLease: (request: LeaseRequest) => answers.holdLease(request),
    releaseLease: (request: LeaseRequest) => answers.releaseLease(request),
  } satisfies Record<Exclude<keyof PolicyQuestions, 'isLocal'>, unknown>);
}
