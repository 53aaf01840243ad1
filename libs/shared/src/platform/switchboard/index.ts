import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../../contracts/problems';
import type { ServiceName } from '../../contracts/routes';
import type { ServiceSeal } from '../vault';

/** A piece of work that one service asks of another. It must be safe to repeat. */
export interface Step<Payload, Answer> {
  name: string;
  /** Never set: it carries the types. */
  signature?: (payload: Payload) => Answer;
}

export function step<Payload, Answer = void>(name: string): Step<Payload, Answer> {
  return { name };
}

/** The services that run in other processes. */
export interface RemoteServices {
  /** Questions with one key go to one replica. */
  questions: Partial<
    Record<ServiceName, { ask(name: 'step', sealed: string, key: string): Promise<string> }>
  >;
  /** Access to Kafka must not be enough to erase anything. */
  seal: ServiceSeal;
}

/** The reply to a step that has not ended. Its asker asks again, and the step is not begun again. */
const STILL_WORKING = 'still-working';
/** Well within a question's timeout. */
const STILL_WORKING_MS = 2000;
const ANSWER_KEPT_MS = 10_000;

/** Carries steps between the services: by a function call within a process, and over Kafka between two. */
export class Switchboard {
  private readonly handlers = new Map<string, (payload: never) => Promise<unknown>>();
  /** By the id that their asker gave them. */
  private readonly underWay = new Map<string, Promise<string>>();

  constructor(private readonly remote?: RemoteServices) {}

  on<Payload, Answer>(
    service: ServiceName,
    { name }: Step<Payload, Answer>,
    handler: (payload: Payload) => Promise<Answer>,
  ): void {
    this.handlers.set(`${service} ${name}`, handler);
  }

  /** Not from inside a transaction. Payload and answer must survive JSON. */
  async ask<Payload, Answer>(
    service: ServiceName,
    { name }: Step<Payload, Answer>,
    payload: Payload,
  ): Promise<Answer> {
    const questions = this.remote?.questions[service];
    if (!questions) return this.take(service, name, payload) as Promise<Answer>;
    const { seal } = this.remote;
    const id = randomUUID();
    for (;;) {
      const reply = await questions.ask('step', seal.seal('step', [service, name, payload, id]), id);
      if (reply !== STILL_WORKING) return seal.openAnswer(reply);
    }
  }

  /** The other end of `ask`. An older version gives its steps no id, and cannot ask again. */
  async answer(sealed: string): Promise<string> {
    const { seal } = this.remote!;
    const [service, name, payload, id] = seal.open<[ServiceName, string, unknown, string?]>('step', sealed);
    const begin = (): Promise<string> => seal.sealAnswer(this.take(service, name, payload));
    if (id === undefined) return begin();
    const forget = (): unknown => setTimeout(() => this.underWay.delete(id), ANSWER_KEPT_MS).unref();
    const answer = this.underWay.get(id) ?? begin().finally(forget);
    this.underWay.set(id, answer);
    return Promise.race([answer, sleep(STILL_WORKING_MS, STILL_WORKING, { ref: false })]);
  }

  private async take(service: ServiceName, name: string, payload: unknown): Promise<unknown> {
    const handler = this.handlers.get(`${service} ${name}`);
    if (handler) return handler(payload as never);
    const message = `The ${service} service does not know the step "${name}", and may be of an older version.`;
    throw new Problem(503, `${service}-unavailable`, message);
  }
}
