import type { CredentialRef } from '../../contracts/questions';
import type { OutboundReply, OutboundRequest, Signing } from '../egress';

/** Has the vault make a request with a credential. Its bodies are streams, which no question could carry. */
export abstract class VaultCalls {
  abstract call(credential: CredentialRef, request: OutboundRequest & Signing): Promise<OutboundReply>;
}
