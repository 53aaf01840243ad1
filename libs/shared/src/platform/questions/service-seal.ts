import { hkdfSync } from 'node:crypto';
import { Problem } from '../../contracts/problems';
import type { Question } from '../../contracts/questions';
import { KEY_BYTES, seal, unseal } from '../sealing';

/** As much as S3 allows clocks to differ by. */
const MAX_AGE_MS = 15 * 60_000;

/** What is sealed for one purpose opens for no other. */
type Purpose = Question | 'call' | 'answer';
type Outcome<Answer> = { answer: Answer } | { refusal: [status: number, code: string, message: string] };

/**
 * Seals what the services say to each other, under a key that only they can derive. Access to Kafka or to the vault's
 * port is then not enough to read a path, erase a row or ask for a signature. An answer is not bound to its
 * question, so whoever may write to Kafka could repeat a recent one.
 */
export class ServiceSeal {
  /** The first seals, and either opens. */
  private readonly keys: Buffer[];

  constructor(operatorToken: string, spareToken?: string) {
    this.keys = [operatorToken, ...(spareToken ? [spareToken] : [])].map((token) =>
      Buffer.from(hkdfSync('sha256', token, 'weir', 'vault questions', KEY_BYTES)),
    );
  }

  seal(purpose: Purpose, value: unknown): string {
    const plain = Buffer.from(JSON.stringify([Date.now(), value]));
    return seal(this.keys[0]!, plain, labelOf(purpose)).toString('base64');
  }

  /** A refusal travels as an answer, so that it keeps its code. */
  async sealAnswer(work: () => Promise<unknown>): Promise<string> {
    try {
      return this.seal('answer', { answer: await work() });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return this.seal('answer', { refusal: [error.status, error.code, error.message] });
    }
  }

  openAnswer<Answer>(sealed: string): Answer {
    const outcome = this.open<Outcome<Answer>>('answer', sealed);
    if ('refusal' in outcome) throw new Problem(...outcome.refusal);
    return outcome.answer;
  }

  open<Value>(purpose: Purpose, sealed: string): Value {
    for (const key of this.keys) {
      try {
        const plain = unseal(key, Buffer.from(sealed, 'base64'), labelOf(purpose));
        const [sealedAt, value] = JSON.parse(plain.toString()) as [number, Value];
        if (Math.abs(Date.now() - sealedAt) < MAX_AGE_MS) return value;
      } catch {
        // Refused below, like one that is too old.
      }
    }
    throw new Problem(
      401,
      'not-a-service',
      "Only Weir's services may ask this. They need the same WEIR_OPERATOR_TOKEN, and clocks that agree.",
    );
  }
}

function labelOf(purpose: Purpose): string {
  return typeof purpose === 'string' ? purpose : `${purpose.service} ${purpose.name}`;
}
