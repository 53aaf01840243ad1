import type { OutboundReply, OutboundRequest, Signing } from '../egress';
import type { CredentialUse } from './senders';

export interface CredentialRef {
  workspaceId: string;
  name: string;
}

export interface SignQuestion extends Pick<OutboundRequest, 'method' | 'url' | 'headers'> {
  s3: NonNullable<Signing['s3']>;
}

export interface SignAnswer {
  /** All that the request must carry. Left out if they would hold a secret, so that the vault has to call. */
  headers?: Record<string, string>;
}

/** All that another service can ask of the vault. No answer holds a secret. */
export abstract class VaultQuestions {
  abstract describe(credential: CredentialRef): Promise<CredentialUse & { id: string }>;
  abstract sign(credential: CredentialRef, question: SignQuestion): Promise<SignAnswer>;
  abstract call(credential: CredentialRef, request: OutboundRequest & Signing): Promise<OutboundReply>;
}
