import { Problem } from '../problems';
import type { ServiceName } from '../routes';
import type { ServiceSeal } from '../vault';

/** A piece of work that one service asks of another. It must be safe to repeat, and take a few seconds at most. */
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
  questions: Partial<Record<ServiceName, { ask(name: 'step', sealed: string): Promise<string> }>>;
  /** Access to Kafka must not be enough to erase anything. */
  seal: ServiceSeal;
}

/** Carries steps between the services: by a function call within a process, and over Kafka between two. */
export class Switchboard {
  private readonly handlers = new Map<string, (payload: never) => Promise<unknown>>();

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
    return seal.openAnswer(await questions.ask('step', seal.seal('step', [service, name, payload])));
  }

  /** The other end of `ask`. */
  async answer(sealed: string): Promise<string> {
    const { seal } = this.remote!;
    const [service, name, payload] = seal.open<[ServiceName, string, unknown]>('step', sealed);
    return seal.sealAnswer(this.take(service, name, payload));
  }

  private async take(service: ServiceName, name: string, payload: unknown): Promise<unknown> {
    const handler = this.handlers.get(`${service} ${name}`);
    if (handler) return handler(payload as never);
    const message = `The ${service} service does not know the step "${name}", and may be of an older version.`;
    throw new Problem(503, `${service}-unavailable`, message);
  }
}
