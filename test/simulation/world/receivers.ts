import { Readable } from 'node:stream';
import type { OutboundReply, OutboundRequest } from '@weir/shared/platform/egress';
import { Problem } from '@weir/shared/contracts/problems';
import { HttpSenders } from '@weir/shared/platform/vault';
import type { CredentialUse } from '@weir/shared/contracts/questions';
import type { Row, Span } from '../../checker';
import type { World } from './world';

export const BUCKET_ORIGIN = 'https://store.invalid';
export const WEBHOOK_URL = 'https://hook.invalid/rows';

type Answer = [status: number, body?: Buffer | string];

/** A version of an Iceberg table, with the bucket as it was when that appeared. */
export interface TableVersion extends Span {
  key: string;
  objects: Map<string, Buffer>;
}

/** A bucket and a webhook in memory, and the network on the way to them. No socket is opened. */
export class Receivers extends HttpSenders {
  /** By key. */
  readonly objects = new Map<string, Buffer>();
  readonly tableVersions: TableVersion[] = [];
  onRows: () => void = () => undefined;
  private readonly exportIds = new Set<string>();

  constructor(private readonly world: World) {
    super();
  }

  async describe(): Promise<CredentialUse> {
    return { kind: 's3', origin: BUCKET_ORIGIN };
  }

  async send(_workspaceId: string, _credential: unknown, request: OutboundRequest): Promise<OutboundReply> {
    const { world } = this;
    const { scheduler, random } = world;
    const sender = scheduler.current;
    const isWrite = request.body !== undefined;
    await scheduler.sleep(isWrite ? world.ambushedMs() : world.latencyMs());
    if (world.strikes('sink unreachable')) throw broken();
    try {
      request.beforeSend?.();
      request.signal?.throwIfAborted();
    } catch (error) {
      world.hit('permit ended just before sending');
      throw error;
    }

    // From here on nothing can call the request back.
    const begun = world.instant();
    const isLate = isWrite && world.strikes('request reaches a sink late');
    if (isLate) world.onLateRequest();
    return new Promise((resolve, reject) => {
      request.signal?.addEventListener('abort', () => reject(request.signal!.reason));
      const reply = (action: () => void): unknown => scheduler.after(world.latencyMs(), action, sender);
      const arrive = (): void => {
        const [status, body = ''] = world.strikes('sink answers 503') ? [503] : this.answer(request, begun);
        if (isWrite && world.strikes('reply from a sink lost')) reply(() => reject(broken()));
        else reply(() => resolve({ status, headers: {}, body: Readable.from([Buffer.from(body)]) }));
      };
      // Otherwise the sender waits for as long as its permit lasts.
      if (isLate && random.chance(0.4)) reply(() => reject(broken()));
      scheduler.after(isLate ? random.between(1000, 8000) : world.latencyMs(), arrive, scheduler.outside);
      if (isWrite) world.hazard('crash after sending to a sink');
    });
  }

  private listing(prefix: string): string {
    const under = [...this.objects.keys()].filter((key) => key.startsWith(prefix));
    const entries = new Set(under.map((key) => prefix + /^[^/]*\/?/.exec(key.slice(prefix.length))![0]));
    const tagged = [...entries].map((entry) =>
      entry.endsWith('/')
        ? `<CommonPrefixes><Prefix>${entry}</Prefix></CommonPrefixes>`
        : `<Key>${entry}</Key>`,
    );
    return `<ListBucketResult>${tagged.join('')}</ListBucketResult>`;
  }

  private answer({ method, url, headers = {}, body }: OutboundRequest, begun: number): Answer {
    const content = Buffer.concat((body as Buffer[] | undefined) ?? []);
    if (url === WEBHOOK_URL) {
      const id = headers['idempotency-key']!;
      if (method !== 'POST') return [200];
      if (this.exportIds.has(id)) this.world.hit('webhook saw a delivery again');
      this.exportIds.add(id);
      this.receive('hook', id, content, begun);
      return [200];
    }

    const prefix = new URL(url).searchParams.get('prefix');
    if (prefix !== null) return [200, this.listing(prefix)];
    const key = new URL(url).pathname.split('/').slice(2).join('/');
    const found = this.objects.get(key);
    if (method === 'GET') return found ? [200, found] : [404, '<Code>NoSuchKey</Code>'];
    if (method === 'DELETE') {
      this.objects.delete(key);
      this.world.note(`the bucket deletes ${key}`);
      if (found && key.endsWith('.parquet')) this.world.hit('table cleared of a file with no commit');
      if (found && key.endsWith('.jsonl')) this.world.complain('object-deleted', `${key} was deleted.`);
      return [204];
    }
    if (found && headers['if-none-match'] === '*') {
      if (key.startsWith('rows/')) this.world.hit('object was there already');
      return [412];
    }
    this.objects.set(key, content);
    if (content.length === 0) this.world.hit('empty object took the name of a doubtful one');
    if (key.endsWith('.jsonl')) this.receive('bucket', key, content, begun);
    else this.world.note(`the bucket stores ${key}`);
    if (key.endsWith('.metadata.json'))
      this.tableVersions.push({ key, objects: new Map(this.objects), begun, ended: this.world.instant() });
    return [200];
  }

  receive(sink: string, id: string, content: Buffer, begun: number): void {
    const { world } = this;
    const lines = content.toString().split('\n').slice(0, -1);
    const rows = lines.map((line) => known(JSON.parse(line)));
    world.events.push({ type: 'delivery', sink, id, rows, begun, ended: world.instant() });
    world.note(`${sink} RECEIVES ${rows.map((row) => row.id).join()} in ${id}, sent at ${begun}`);
    this.onRows();
  }
}

/** Weir makes up an id for a row that is posted without one, so such a row is known by the name in its data. */
export function known(row: Row): Row {
  const { name } = row.data as { name?: string };
  return name === undefined ? row : { ...row, id: name };
}

function broken(): Problem {
  return new Problem(502, 'egress-failed', 'The request failed: the connection broke.');
}
