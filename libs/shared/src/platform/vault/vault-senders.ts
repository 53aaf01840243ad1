import { Injectable } from '@nestjs/common';
import { Egress, type OutboundReply, type OutboundRequest, type Signing } from '../egress';
import { HttpSenders } from './senders';
import { type CredentialUse, DESCRIBE_CREDENTIAL, SIGN_REQUEST } from '../../contracts/questions';
import { VaultCalls } from './vault-calls';
import { Questions } from '../questions';

@Injectable()
export class VaultSenders extends HttpSenders {
  constructor(
    private readonly questions: Questions<typeof DESCRIBE_CREDENTIAL | typeof SIGN_REQUEST>,
    private readonly vault: VaultCalls,
    private readonly egress: Egress,
  ) {
    super();
  }

  describe(workspaceId: string, name: string): Promise<CredentialUse> {
    return this.questions.ask(DESCRIBE_CREDENTIAL, { workspaceId, name });
  }

  async send(
    workspaceId: string,
    name: string | undefined,
    request: OutboundRequest & Signing,
  ): Promise<OutboundReply> {
    if (name === undefined) return this.egress.safeEgressFetch(request);
    const { method, url, headers, s3 } = request;
    const credential = { workspaceId, name };
    const signed =
      s3 && (await this.questions.ask(SIGN_REQUEST, { credential, request: { method, url, headers, s3 } }));
    return signed?.headers
      ? this.egress.safeEgressFetch({ ...request, headers: signed.headers })
      : this.vault.call(credential, request);
  }
}
