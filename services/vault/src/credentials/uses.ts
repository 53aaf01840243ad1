import { Injectable } from '@nestjs/common';
import type { CredentialKind } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { Problem } from '@weir/shared/contracts/problems';
import type { CredentialRef } from '@weir/shared/contracts/questions';
import { type Binding, openEnvelope } from '../keys/envelope';
import { MasterKeys } from '../keys/master-keys';
import { recordRefusal, recordUse, type Use } from './audit';
import { findByName, live, type StoredCredential } from './credential-table';

export type OpenCredential = Binding & { secret: string };

export interface Purpose extends Use {
  /** The kinds that can serve it. */
  kinds: readonly CredentialKind[];
  /** Left out where the address is made from the credential's own origin. */
  url?: string;
  /** The ids that the caller is limited to, if it is. */
  granted?: readonly string[];
}

/** The only way to a secret. Nothing is cached, so a revocation holds in every replica once it commits. */
@Injectable()
export class Uses {
  constructor(
    private readonly database: Database,
    private readonly keys: MasterKeys,
  ) {}

  find({ workspaceId, name }: CredentialRef): Promise<Binding> {
    return this.database.transaction(workspaceId, async (tx) => live(await findByName(tx, name)));
  }

  /**
   * Commits the audit event before the secret is used, and holds no lock while it is.
   * If `isUsed` says no, nothing is recorded.
   */
  async open(
    { workspaceId, name }: CredentialRef,
    purpose: Purpose,
    isUsed: (credential: OpenCredential) => boolean = () => true,
  ): Promise<OpenCredential> {
    const use: Use = { actor: purpose.actor, via: purpose.via, method: purpose.method };
    const outcome = await this.database.transaction(workspaceId, async (tx) => {
      const found = await findByName(tx, name);
      try {
        const stored = allowed(found, purpose);
        const credential = { ...stored, secret: openEnvelope(this.keys, stored) };
        checkOrigin(credential, purpose.url);
        if (isUsed(credential)) await recordUse(tx, credential, use);
        return credential;
      } catch (error) {
        if (!found || !(error instanceof Problem)) throw error;
        // Returned and not thrown, so that the record of it commits.
        await recordRefusal(tx, found, use, error.code);
        return error;
      }
    });
    if (outcome instanceof Problem) throw outcome;
    return outcome;
  }
}

function allowed(found: StoredCredential | undefined, { granted, kinds }: Purpose): StoredCredential {
  // The same answer whether or not the name exists.
  if (granted && !(found && granted.includes(found.id))) {
    const message = 'This token was not granted that credential. See "weir token create --credential".';
    throw new Problem(403, 'forbidden', message);
  }
  const stored = live(found);
  if (kinds.includes(stored.kind)) return stored;
  throw new Problem(
    400,
    'wrong-credential-kind',
    `The credential ${stored.name} is of the kind ${stored.kind}. This needs ${kinds.join(' or ')}.`,
  );
}

function checkOrigin({ name, origin }: Binding, url: string | undefined): void {
  if (url === undefined || (URL.canParse(url) && new URL(url).href.startsWith(`${origin}/`))) return;
  throw new Problem(
    403,
    'wrong-origin',
    `The credential ${name} may be used only with ${origin}. To change that: weir credential rotate ${name} --origin URL`,
  );
}
