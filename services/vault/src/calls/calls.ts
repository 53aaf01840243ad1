import { Injectable } from '@nestjs/common';
import { Egress, type OutboundReply, type OutboundRequest, type Signing } from '@weir/shared/platform/egress';
import {
  type CredentialRef,
  DESCRIBE_CREDENTIAL,
  type S3Request,
  SIGN_REQUEST,
  type Signature,
} from '@weir/shared/contracts/questions';
import type { VaultCalls } from '@weir/shared/platform/vault';
import { Answers } from '@weir/shared/platform/questions';
import { s3Keys } from '../credentials/parse-credential';
import { type OpenCredential, Uses } from '../credentials/uses';
import { scrubError, scrubReply } from '../scrubbing/scrub-reply';
import { Scrubber } from '../scrubbing/scrubber';
import { authorize, secretParts } from './authorize';
import { signS3 } from './signatures';

const SINKS_ACTOR = 'exporter';

/** What the vault does with a secret: it signs, or it calls. */
@Injectable()
export class Calls implements VaultCalls {
  constructor(
    private readonly uses: Uses,
    private readonly egress: Egress,
    answers: Answers,
  ) {
    answers.on(DESCRIBE_CREDENTIAL, async (credential) => {
      const { id, kind, origin } = await uses.find(credential);
      return { id, kind, origin };
    });
    answers.on(SIGN_REQUEST, ({ credential, request }) => this.sign(credential, request));
  }

  /** Only SigV4 leaves the vault. A webhook's signature names no host, so any receiver would take it. */
  private async sign(credential: CredentialRef, request: S3Request): Promise<Signature> {
    const { method, url } = request;
    const canSign = ({ secret }: OpenCredential): boolean => s3Keys(secret).sessionToken === undefined;
    const purpose = { actor: SINKS_ACTOR, via: 'sign', kinds: ['s3'], method, url } as const;
    const opened = await this.uses.open(credential, purpose, canSign);
    return canSign(opened) ? { headers: await signS3(s3Keys(opened.secret), request) } : {};
  }

  async call(
    credential: CredentialRef,
    request: OutboundRequest & Signing,
    /** Has the last word on the authorized request. */
    prepare?: (request: OutboundRequest) => OutboundRequest,
  ): Promise<OutboundReply> {
    const { method, url, s3 } = request;
    const kinds = s3 ? (['s3'] as const) : (['bearer', 'header', 'hmac'] as const);
    const opened = await this.uses.open(credential, { actor: SINKS_ACTOR, via: 'call', kinds, method, url });
    return this.send(opened, request, prepare);
  }

  /** The caller has made sure that the request is for the credential's origin. */
  async send(
    credential: OpenCredential,
    request: OutboundRequest & Signing,
    prepare = (authorized: OutboundRequest): OutboundRequest => authorized,
  ): Promise<OutboundReply> {
    const scrubber = new Scrubber(secretParts(credential));
    try {
      const reply = await this.egress.safeEgressFetch(prepare(await authorize(credential, request)));
      return scrubReply(reply, scrubber, request);
    } catch (error) {
      throw scrubError(error, scrubber);
    }
  }
}
