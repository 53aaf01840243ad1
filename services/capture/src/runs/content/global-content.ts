import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Database, NO_WORKSPACE, type Transaction } from '@weir/shared/platform/database';
import { withKey } from '@weir/shared/tenancy/idempotency';
import { messageOf, Problem } from '@weir/shared/contracts/problems';
import { DataKey } from '@weir/shared/platform/sealing';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import canonicalize from 'canonicalize';

const CONTENT = 'global content';

/** Packs and manifests: immutable, shared by all workspaces, and addressed by digest. */
@Injectable()
export class GlobalContent {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
  ) {}

  publishPack({ workspace, key }: Caller, pack: InputOf<'publishPack'>): Promise<ReplyOf<'publishPack'>> {
    return this.database.transaction(workspace.id, async (tx) =>
      withKey(tx, key, { digest: await this.put(tx, 'packs', pack) }),
    );
  }

  publishManifest(
    { workspace, key }: Caller,
    manifest: InputOf<'publishManifest'>,
  ): Promise<ReplyOf<'publishManifest'>> {
    return this.database.transaction(workspace.id, async (tx) => {
      const packs = await holdContent(tx, 'packs', manifest.packs);
      const unknown = manifest.packs.find((pack) => !packs.has(pack));
      if (unknown)
        throw new Problem(
          422,
          'unknown-pack',
          `No pack has the digest ${unknown}. Publish it with POST /v1/packs first.`,
        );
      const digest = await this.put(tx, 'manifests', manifest);
      await tx.query(
        'INSERT INTO capture.agentenv_manifest_packs (manifest, pack) SELECT $1, unnest($2::text[]) ON CONFLICT DO NOTHING',
        [digest, [...packs]],
      );
      return withKey(tx, key, { digest });
    });
  }

  /** One statement and one answer, whether or not it was there. Its day of grace starts again. */
  private async put(tx: Transaction, table: 'packs' | 'manifests', content: object): Promise<string> {
    const canonical = Buffer.from(canonicalJson(content));
    const digest = `sha256:${hash('sha256', canonical)}`;
    await tx.query(
      `INSERT INTO capture.agentenv_${table} (digest, sealed_content, published_at) VALUES ($1, $2, now())
       ON CONFLICT (digest) DO UPDATE SET published_at = now()`,
      [digest, this.dataKey.seal(NO_WORKSPACE, CONTENT, canonical)],
    );
    return digest;
  }
}

/** Those of the digests that exist. They cannot be deleted before the transaction ends. */
export async function holdContent(
  tx: Transaction,
  table: 'packs' | 'manifests',
  digests: string[],
): Promise<Set<string>> {
  if (digests.length === 0) return new Set();
  const found = await tx.query<{ digest: string }>(
    `SELECT digest FROM capture.agentenv_${table} WHERE digest = ANY($1) FOR KEY SHARE`,
    [digests],
  );
  return new Set(found.map(({ digest }) => digest));
}

function canonicalJson(content: object): string {
  try {
    return canonicalize(content)!;
  } catch (error) {
    const why = error instanceof RangeError ? 'it is nested too deeply' : messageOf(error);
    throw new Problem(400, 'invalid-request', `The body has no canonical form (RFC 8785): ${why}.`);
  }
}
