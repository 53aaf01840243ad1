import { createDecipheriv, hkdfSync } from 'node:crypto';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { NO_WORKSPACE } from '@weir/shared/platform/database';
import { DataKey } from '@weir/shared/platform/sealing';
import { Closers } from '../../apps/server/src/closers';
import { openEmbeddedDatabase } from '../../apps/server/src/databases';
import { asSuperuser, dumpTopics } from '../promises/cluster-probes';
import { Cluster, type Deployment, type Embedded, filesUnder, scratchDirectory } from '../support';

// What someone could read who had the database, Kafka, and every master key.

const WRAPPED_KEY_BYTES = 12 + 32 + 16;
const KEY_ID_BYTES = 4;

type Tables = Record<string, Record<string, unknown>[]>;

interface Loot {
  tables: Tables;
  /** Kafka's messages, or the embedded database's files. */
  others: Buffer[];
  keys: { data: Buffer; vault: Buffer; operator: string };
}

async function tablesOf(query: (sql: string) => Promise<Tables[string]>): Promise<Tables> {
  const tables: Tables = {};
  for (const { name } of await query("SELECT schemaname || '.' || relname AS name FROM pg_stat_user_tables"))
    tables[name as string] = await query(`SELECT * FROM ${name}`);
  return tables;
}

async function lootOf(deployment: Deployment): Promise<Loot> {
  const key = (text: string) => Buffer.from(text, 'base64');
  const operator = deployment.operator.token;
  if (deployment instanceof Cluster) {
    const { WEIR_DATA_KEY, WEIR_VAULT_KEY } = deployment.services.serviceEnv;
    return {
      tables: await asSuperuser(deployment, (client) =>
        tablesOf(async (sql) => (await client.query(sql)).rows),
      ),
      others: await dumpTopics(deployment),
      keys: { data: key(WEIR_DATA_KEY), vault: key(WEIR_VAULT_KEY), operator },
    };
  }
  const copy = scratchDirectory();
  const closers = new Closers();
  const { weirHome } = (deployment as Embedded).laptop;
  try {
    cpSync(join(weirHome, 'database'), join(copy, 'database'), { recursive: true });
    const others = filesUnder(copy).map((file) => readFileSync(file));
    const [data, vault] = ['data', 'vault'].map((name) =>
      key(readFileSync(join(weirHome, `${name}.key`), 'utf8')),
    );
    const { dataSource } = await openEmbeddedDatabase(copy, closers);
    return {
      tables: await tablesOf((sql) => dataSource.query(sql)),
      others,
      keys: { data, vault, operator },
    };
  } finally {
    await closers.close();
    rmSync(copy, { recursive: true });
  }
}

/** With no look at the tag, so it needs no context and opens a torn value too. */
function decrypt(key: Buffer, sealed: Buffer): Buffer {
  if (sealed.length <= 28) return Buffer.alloc(0);
  return createDecipheriv('aes-256-gcm', key, sealed.subarray(0, 12)).update(sealed.subarray(12, -16));
}

function expand(bytes: Buffer): Buffer {
  try {
    return brotliDecompressSync(bytes);
  } catch {
    return bytes;
  }
}

function* placesOf(needle: Buffer, bytes: Buffer) {
  for (let at = bytes.indexOf(needle); at >= 0; at = bytes.indexOf(needle, at + 1)) yield at;
}

/** Remembers each sealed segment that it has seen, as a log that never expires would. */
export class Intruder {
  private readonly segments = new Map<string, Buffer>();

  async breakIn(deployment: Deployment) {
    const { tables, others, keys } = await lootOf(deployment);
    const values = Object.values(tables).flatMap((rows) => rows.flatMap(Object.values));
    const found = [
      ...others,
      ...values.map((one) => (Buffer.isBuffer(one) ? one : Buffer.from(JSON.stringify(one)))),
    ];
    const derive = (master: Buffer | string, info: string) =>
      Buffer.from(hkdfSync('sha256', master, 'weir', info, 32));
    const dataKey = new DataKey(keys.data);
    const workspaces = [NO_WORKSPACE, ...tables['tenancy.workspaces'].map(({ id }) => id as string)];
    const subkeys = workspaces.map((id) => derive(keys.data, `workspace ${id}`));
    const keyId = dataKey.seal(NO_WORKSPACE, '', Buffer.alloc(0)).subarray(0, KEY_ID_BYTES);

    const opened: Buffer[] = [];
    const segmentKeys = new Map<string, Buffer>();
    for (const bytes of found) {
      for (const at of placesOf(keyId, bytes)) {
        // Within a file, a value's end is not known.
        const sealed = bytes.subarray(at + KEY_ID_BYTES, at === 0 ? undefined : at + 4096);
        opened.push(...subkeys.map((subkey) => decrypt(subkey, sealed)));
        for (const id of workspaces) {
          try {
            const key = dataKey.unseal(
              id,
              'segment key',
              bytes.subarray(at, at + KEY_ID_BYTES + WRAPPED_KEY_BYTES),
            );
            segmentKeys.set(key.toString('hex'), key);
          } catch {
            // Another workspace's, or no key.
          }
        }
      }
    }

    const messages = deployment instanceof Cluster ? others : [];
    const stored = tables['capture.segments'].flatMap(
      ({ body, sealed_index }) => [body, sealed_index] as Buffer[],
    );
    const questionKey = derive(keys.operator, 'vault questions');
    for (const bytes of [...stored, ...messages]) {
      const text = bytes.toString();
      if (text.includes('\ufffd')) this.segments.set(bytes.toString('hex'), bytes);
      else
        for (const [sealed] of text.matchAll(/[\w+/]{40,}/g))
          opened.push(decrypt(questionKey, Buffer.from(sealed, 'base64')));
    }
    for (const key of segmentKeys.values()) {
      for (const sealed of this.segments.values()) opened.push(expand(decrypt(key, sealed)));
    }
    for (const { wrapped_key, sealed_secret } of tables['vault.agentenv_credential_vault']) {
      if (wrapped_key)
        opened.push(decrypt(decrypt(keys.vault, wrapped_key as Buffer), sealed_secret as Buffer));
    }

    const all = Buffer.concat([...found, ...opened]);
    return { tables, recovers: (canaries: string[]) => canaries.filter((canary) => all.includes(canary)) };
  }
}
