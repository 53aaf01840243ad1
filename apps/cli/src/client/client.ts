import type { IncomingMessage } from 'node:http';
import type { ReplyOf, RequestOf } from '@weir/shared/contracts/api';
import { type RouteName, ROUTES, UNPLACED_HEADER, WITHHELD_HEADER } from '@weir/shared/contracts/routes';
import type { Effect, Host } from './host';
import { readBody, readJsonReply, request } from './request';

/** Run twice, these would leave a token that nobody holds, or fail although the first run worked. */
const NOT_REPEATABLE: RouteName[] = [
  'createWorkspace',
  'createToken',
  'addCredential',
  'unsetRule',
  'removeSink',
  'postRows',
];

const ANY_CHANGE = {
  unsent: 'The request was not sent, so it will change nothing.',
  unanswered: 'The request was sent, so Weir cannot tell whether it has taken effect, or still will.',
};

const CHANGES: Partial<Record<RouteName, Effect['change']>> = {
  setRule: {
    unsent: 'The rule is not set.',
    unanswered:
      'Weir cannot tell whether the rule is set, or still will be. Take it as not set until "weir policy list" shows it.',
  },
};

/** How many things the caller was not shown, and how many of those are not known to be private. */
export interface LeftOutCounts {
  withheld: number;
  unplaced?: number;
}

/** The HTTP API, typed by its route table. */
export class ApiClient {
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
  ): Promise<{ reply: ReplyOf<Name> } & LeftOutCounts> {
    return this.send(name, input, async (url, message, leftOut) => ({
      reply: (await readJsonReply(url, message)) as ReplyOf<Name>,
      ...leftOut,
    }));
  }

  /** `consume` is called again, with the body from its start, if another process takes over meanwhile. */
  stream<Name extends RouteName, T>(
    name: Name,
    input: RequestOf<Name>,
    consume: (body: AsyncIterable<Buffer>, leftOut: LeftOutCounts) => Promise<T>,
  ): Promise<T> {
    return this.send(name, input, (url, message, leftOut) =>
      consume(readBody(url, message), leftOut).finally(() => message.destroy()),
    );
  }

  private send<Name extends RouteName, T>(
    name: Name,
    input: RequestOf<Name>,
    read: (url: string, message: IncomingMessage, leftOut: LeftOutCounts) => Promise<T>,
  ): Promise<T> {
    return this.host.use(async (endpoint) => {
      const message = await request(endpoint, ROUTES[name], input, this.workspace);
      const countIn = (header: string): number => Number(message.headers[header] ?? 0);
      return read(endpoint.url, message, {
        withheld: countIn(WITHHELD_HEADER),
        unplaced: countIn(UNPLACED_HEADER),
      });
    }, effectOf(name));
  }
}

function effectOf(name: RouteName): Effect {
  const change = ROUTES[name].method === 'GET' ? undefined : (CHANGES[name] ?? ANY_CHANGE);
  return { isRepeatable: !NOT_REPEATABLE.includes(name), change };
}
