import type { Patience } from './patience';

/** What Weir or its front door may say during a fault. Any other failure misleads a sender. */
const TRY_AGAIN = [502, 503];

export interface Tries {
  /** Gives the first try up after this long, though Weir may still act on it. */
  timeoutMs?: number;
  onTimeout?(): void;
  /** An answer to a repeat that shows that an earlier try got through. */
  doneAlready?: number;
}

/** Calls the API with one token, and repeats each call until it succeeds. */
export class Client {
  readonly oddAnswers = new Set<string>();

  constructor(
    readonly url: string,
    readonly token: string,
    private readonly patience: Patience,
  ) {}

  call<Reply>(method: string, path: string, body?: object | string, tries: Tries = {}): Promise<Reply> {
    const what = `${method} ${path.split('?')[0]}`;
    let count = 0;
    return this.patience.persist(what, async () => {
      const isRepeat = count++ > 0;
      const signal = tries.timeoutMs && !isRepeat ? AbortSignal.timeout(tries.timeoutMs) : undefined;
      try {
        const response = await fetch(this.url + path, {
          method,
          headers: { authorization: `Bearer ${this.token}` },
          body: typeof body === 'object' ? JSON.stringify(body) : body,
          signal,
        });
        const text = await response.text();
        if (response.ok || (isRepeat && response.status === tries.doneAlready))
          return JSON.parse(text) as Reply;
        const answer = `${what} answered ${response.status}: ${text}`;
        if (!TRY_AGAIN.includes(response.status)) this.oddAnswers.add(answer);
        throw new Error(answer);
      } finally {
        if (signal?.aborted) tries.onTimeout?.();
      }
    });
  }
}
