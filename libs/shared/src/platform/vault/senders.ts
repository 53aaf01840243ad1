import type { OutboundReply, OutboundRequest, Signing } from '../egress';
import type { CredentialUse } from '../../contracts/questions';

/** Sends a request with a credential that the caller never sees: the vault signs it, or makes it itself. */
export abstract class HttpSenders {
  /** Throws if the credential is unknown or revoked. */
  abstract describe(workspaceId: string, credential: string): Promise<CredentialUse>;

  /** With no credential this is plain `safeEgressFetch`. */
  abstract send(
    workspaceId: string,
    credential: string | undefined,
    request: OutboundRequest & Signing,
  ): Promise<OutboundReply>;
}
