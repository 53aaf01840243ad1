import { Injectable } from '@nestjs/common';
import { Egress, type OutboundReply, type OutboundRequest, type Signing } from '../egress';
import { type CredentialUse, Senders } from './senders';
import { VaultQuestions } from './vault-questions';

@Injectable()
export class VaultSenders extends Senders {
  constructor(
    private readonly vault: VaultQuestions,
    private readonly egress: Egress,
  ) {
    super();
  }

  describe(workspaceId: string, name: string): Promise<CredentialUse> {
    return this.vault.describe({ workspaceId, name });
  }

  async send(
    workspaceId: string,
    name: string | undefined,
    request: OutboundRequest & Signing,
  ): Promise<OutboundReply> {
    if (name === undefined) return this.egress.safeEgressFetch(request);
    const { method, url, headers, s3 } = request;
    const signed = s3 && (await this.vault.sign({ workspaceId, name }, { method, url, headers, s3 }));
    return signed?.headers
      ? this.egress.safeEgressFetch({ ...request, headers: signed.headers })
      : this.vault.call({ workspaceId, name }, request);
  }
}
