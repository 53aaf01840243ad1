import { SCHEMAS } from '@weir/shared/contracts/api';
import type { OutboundRequest, Sender } from '@weir/shared/platform/egress';
import { Problem } from '@weir/shared/contracts/problems';
import { ROUTES } from '@weir/shared/contracts/routes';
import type { Destination, Payload, Permit } from '../destination';
import { isSuccess, rejectionOf, startOf } from '../replies';

const PROBE_MS = 30_000;
/** Enough for the largest row at 200 kbit/s. A connection that stalls ends much sooner. */
const DELIVERY_MS = 3_600_000;

/** Posts rows to another Weir, which knows a repeated row by its id. */
export class OtherWeir implements Destination {
  private readonly host: string;

  constructor(
    private readonly base: string,
    private readonly sender: Sender,
  ) {
    this.host = new URL(base).host;
  }

  probe(): Promise<void> {
    return this.post(0, { body: [], timeoutMs: PROBE_MS });
  }

  async deliver({ rows, content }: Payload, permit: Permit): Promise<boolean> {
    await this.post(rows, {
      body: content,
      timeoutMs: DELIVERY_MS,
      signal: permit.signal,
      beforeSend: () => permit.check(),
    });
    return true;
  }

  /** A 200 alone proves nothing: a captive portal gives one to any request. */
  private async post(rows: number, request: Partial<OutboundRequest>): Promise<void> {
    const reply = await this.sender.send({
      method: ROUTES.postRows.method,
      url: this.base + ROUTES.postRows.path,
      headers: { 'content-type': 'application/x-ndjson' },
      ...request,
    });
    const text = await startOf(reply);
    const json = objectIn(text);
    if (!isSuccess(reply))
      throw rejectionOf(
        reply,
        `The Weir at ${this.host}`,
        typeof json?.detail === 'string' ? json.detail : text,
      );

    const counts = SCHEMAS.postRows.reply.safeParse(json).data;
    if (!counts) {
      throw new Problem(
        502,
        'not-a-weir',
        `${this.host} answered ${reply.status}, but not as a Weir does. ` +
          'Check the target, and whether a sign-in page or a proxy is in the way.',
      );
    }
    const accounted = counts.rows + counts.duplicates + counts.ignored;
    if (accounted !== rows) {
      throw new Problem(
        502,
        'rows-unaccounted',
        `The Weir at ${this.host} accounted for ${accounted} rows of ${rows}. ` +
          'Check whether a proxy changes requests or keeps replies.',
      );
    }
  }
}

function objectIn(text: string): { detail?: unknown } | null {
  try {
    return JSON.parse(text) as { detail?: unknown } | null;
  } catch {
    return null;
  }
}
