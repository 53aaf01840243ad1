import { question } from './question';

// What the services ask of the vault. No answer holds a secret.

export interface CredentialRef {
  workspaceId: string;
  name: string;
}

export interface CredentialUse {
  kind: 's3' | 'bearer' | 'header' | 'hmac';
  /** The only scheme, host and port that it may be used with. */
  origin: string;
}

export interface S3Request {
  method: string;
  url: string;
  headers?: Record<string, string>;
  s3: { region: string; payloadHash: string };
}

export interface Signature {
  /** All that the request must carry. Left out if they would hold a secret, so that the vault has to call. */
  headers?: Record<string, string>;
}

export const DESCRIBE_CREDENTIAL = question<CredentialRef, CredentialUse & { id: string }>(
  'vault',
  'describe',
  { isQuick: true },
);
export const SIGN_REQUEST = question<{ credential: CredentialRef; request: S3Request }, Signature>(
  'vault',
  'sign',
  { isQuick: true },
);
