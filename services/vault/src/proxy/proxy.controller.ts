import { PassThrough } from 'node:stream';
import { Controller, Req, Res } from '@nestjs/common';
import type { InputOf } from '@weir/shared/contracts/api';
import { type AdmittedRequest, Input, Serves } from '@weir/shared/tenancy/admission';
import { Problem } from '@weir/shared/contracts/problems';
import { mayAccess } from '@weir/shared/tenancy/workspaces';
import type { FastifyReply } from 'fastify';
import { Calls } from '../calls/calls';
import { relayReply, whileConnected } from '../calls/relay-reply';
import { Uses } from '../credentials/uses';
import { headersForClient, headersForOrigin } from './proxy-headers';

const MINUTE_MS = 60_000;
/** A model may think for minutes before its first byte, and stream for long after. */
const LIMITS = { idleMs: 10 * MINUTE_MS, timeoutMs: 60 * MINUTE_MS, maxReplyBytes: 1024 ** 3 };
/** What follows `/v1/proxy/{credential}`, as it was sent. It is empty, or starts with `/` or `?`. */
const REST = /^(?:\/[^/?]+){3}((?:[/?].*)?)$/;

@Controller()
export class ProxyController {
  constructor(
    private readonly uses: Uses,
    private readonly calls: Calls,
  ) {}

  @Serves('proxy')
  async forward(
    @Req() { caller, token, method, url, headers, raw }: AdmittedRequest,
    @Input() { credential: name }: InputOf<'proxy'>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const rest = REST.exec(url)?.[1];
    if (rest === undefined || rest.includes(token))
      throw new Problem(400, 'invalid-request', 'Give a plain path, and the token in a header only.');
    if (method === 'TRACE')
      throw new Problem(405, 'method-not-allowed', 'TRACE asks for the secret back, so it is not passed on.');

    const signal = whileConnected(reply);
    const granted = mayAccess(caller, 'admin') ? undefined : caller.credentials.map(({ id }) => id);
    const credential = await this.uses.open(
      { workspaceId: caller.workspace.id, name },
      { actor: caller.actor, via: 'proxy', kinds: ['bearer', 'header'], method, granted },
    );
    const hasBody = 'transfer-encoding' in headers || Number(headers['content-length']) > 0;
    try {
      const answer = await this.calls.send(credential, {
        ...LIMITS,
        method,
        // Joined and not resolved, so that `//host` is only a path.
        url: credential.origin + rest,
        headers: headersForOrigin(headers, token),
        // A failed call destroys its body, and the client's connection is still needed to say why.
        body: hasBody ? raw.pipe(new PassThrough()) : undefined,
        signal,
      });
      await relayReply(reply, answer.status, headersForClient(answer), answer.body);
    } finally {
      raw.unpipe().resume();
    }
  }
}
