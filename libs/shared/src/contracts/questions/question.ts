import { type ServiceName, SERVICES } from '../routes';

export interface QuestionOptions {
  /** Between processes it fails after one timeout. Any other is asked again until its work has ended. */
  isQuick?: true;
  /** Between processes even a refusal becomes `<service>-unavailable`. Any other keeps the refusal's code. */
  failsAsUnavailable?: true;
}

/** What one service may ask of another. It must be safe to repeat, and payload and answer must survive JSON. */
export interface Question<Payload = unknown, Answer = unknown> extends QuestionOptions {
  service: ServiceName;
  name: string;
  /** Never set: it carries the types. */
  types?: { payload: Payload; answer: Answer };
}

export type PayloadOf<Asked extends Question> = NonNullable<Asked['types']>['payload'];
export type AnswerOf<Asked extends Question> = NonNullable<Asked['types']>['answer'];

export function question<Payload, Answer = void>(
  service: ServiceName,
  name: string,
  options?: QuestionOptions,
): Question<Payload, Answer> {
  return { service, name, ...options };
}

/** One that each service answers for its own data. */
export function questionForEach<Payload, Answer = void>(
  name: string,
): Record<ServiceName, Question<Payload, Answer>> {
  const questions = SERVICES.map((service) => [service, question(service, name)]);
  return Object.fromEntries(questions) as Record<ServiceName, Question<Payload, Answer>>;
}
