import type { IncomingMessage } from 'node:http';
import type { ReplyOf, RequestOf } from '@weir/shared/api';
import { type RouteName, ROUTES, WITHHELD_HEADER } from '@weir/shared/routes';
import type { Host } from './host';
import { readBody, readJson, request } from './request';

/** Run twice, these would leave a token that nobody holds, or fail although the first run worked. */
const NOT_REPEATABLE: RouteName[] = [
  'createWorkspace',
  'createToken',
  'addCredential',
  'unsetRule',
  'removeSink',
  'postRows',
];

/** The HTTP API, typed by its route table. */
export class Client {
  constructor(
    private readonly host: Host,
    private readonly workspace: string | undefined,
  ) {}

  async call<Name extends RouteName>(name: Name, input: RequestOf<Name>): Promise<ReplyOf<Name>> {
    return (await this.view(name, input)).reply;
  }

  /** A reply of the query read, with the number of things that the caller was not shown. */
  view<Name extends RouteName>(
    name: Name,
    input: RequestOf<Name>,
  ): Promise<{ reply: ReplyOf<Name>; withheld: number }> {
    return this.send(name, input, async (url, message, withheld) => ({
      reply: (await readJson(url, message)) as ReplyOf<Name>,
      withheld,
    }));
  }

  /** `consume` is called again, with the body from its start, if another process takes over meanwhile. */
  stream<Name extends RouteName, T>(
    name: Name,
    input: RequestOf<Name>,
    consume: (body: AsyncIterable<Buffer>, withheld: number) => Promise<T>,
  ): Promise<T> {
    return this.send(name, input, (url, message, withheld) =>
      consume(readBody(url, message), withheld).finally(() => message.destroy()),
    );
  }

  private send<Name extends RouteName, T>(
    name: Name,
    input: RequestOf<Name>,
    read: (url: string, message: IncomingMessage, withheld: number) => Promise<T>,
  ): Promise<T> {
    return this.host.use(async (endpoint) => {
      const message = await request(endpoint, ROUTES[name], input, this.workspace);
      return read(endpoint.url, message, Number(message.headers[WITHHELD_HEADER] ?? 0));
    }, !NOT_REPEATABLE.includes(name));
  }
}
