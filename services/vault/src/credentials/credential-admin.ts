import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { CredentialInfo, InputOf } from '@weir/shared/contracts/api';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { Problem } from '@weir/shared/contracts/problems';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { type Binding, openEnvelope, sealEnvelope } from '../keys/envelope';
import { MasterKeys } from '../keys/master-keys';
import { recordChange } from './audit';
import * as table from './credential-table';
import { checkSecret, parseHeaderName, parseOrigin } from './parse-credential';

@Injectable()
export class CredentialAdmin {
  constructor(
    private readonly database: Database,
    private readonly keys: MasterKeys,
  ) {}

  add({ workspace, actor }: Caller, request: InputOf<'addCredential'>): Promise<CredentialInfo> {
    const { name, kind, secret } = request;
    const binding: Binding = {
      workspaceId: workspace.id,
      id: randomBytes(8).toString('hex'),
      name,
      kind,
      origin: parseOrigin(request.origin),
      header: parseHeaderName(kind, request.header),
    };
    return this.database.transaction(workspace.id, async (tx) => {
      if (!(await table.insert(tx, binding))) {
        const message = `There is a credential called ${name} already. Rotate it, or choose another name.`;
        throw new Problem(409, 'credential-exists', message);
      }
      await this.store(tx, binding, secret);
      await recordChange(tx, 'credential-added', binding, actor);
      return infoOf(tx, binding);
    });
  }

  list({ workspace }: Caller): Promise<CredentialInfo[]> {
    return this.database.transaction(workspace.id, (tx) => table.readInfo(tx));
  }

  rotate({ workspace, actor }: Caller, request: InputOf<'rotateCredential'>): Promise<CredentialInfo> {
    return this.database.transaction(workspace.id, async (tx) => {
      const stored = table.live(await table.findByName(tx, request.name, 'FOR UPDATE'));
      // Only an envelope that opens vouches for the origin in its row.
      if (request.origin === undefined) openEnvelope(this.keys, stored);
      const binding = { ...stored, origin: parseOrigin(request.origin ?? stored.origin) };
      await this.store(tx, binding, request.secret);
      await table.markRotated(tx, binding);
      await recordChange(tx, 'credential-rotated', binding, actor);
      return infoOf(tx, binding);
    });
  }

  revoke({ workspace, actor }: Caller, name: string): Promise<CredentialInfo> {
    return this.database.transaction(workspace.id, async (tx) => {
      const stored = table.existing(await table.findByName(tx, name, 'FOR UPDATE'));
      if (!stored.isRevoked) {
        await table.saveEnvelope(tx, stored.id, null);
        await table.markRevoked(tx, stored.id);
        await recordChange(tx, 'credential-revoked', stored, actor);
      }
      return infoOf(tx, stored);
    });
  }

  /** Sealed inside the transaction, so that an embedded rewrap cannot retire the key in between. */
  private store(tx: Transaction, binding: Binding, secret: string): Promise<void> {
    checkSecret(binding.kind, secret);
    return table.saveEnvelope(tx, binding.id, sealEnvelope(this.keys, binding, secret));
  }
}

async function infoOf(tx: Transaction, { id }: Binding): Promise<CredentialInfo> {
  return (await table.readInfo(tx, id))[0]!;
}
