import { createHmac, hash, hkdfSync } from 'node:crypto';
import { Problem } from '../../contracts/problems';
import { correctSeal } from './correct-seal';
import { damagedData, KEY_BYTES, seal, unseal } from './seal';

const KEY_ID_BYTES = 4;
const INSTALLATION = 'installation';
const ROOT = 'fingerprint root';

class Master {
  readonly id: Buffer;
  private readonly subkeys = new Map<string, Buffer>();

  constructor(readonly bytes: Buffer) {
    this.id = hash('sha256', this.derive('key id'), 'buffer').subarray(0, KEY_ID_BYTES);
  }

  derive(info: string): Buffer {
    const key =
      this.subkeys.get(info) ?? Buffer.from(hkdfSync('sha256', this.bytes, 'weir', info, KEY_BYTES));
    this.subkeys.set(info, key);
    return key;
  }
}

/**
 * The data master keys. The first seals segment keys and other values, under a subkey for each workspace, and any of
 * them opens. Fingerprints cannot be recomputed, so they stay under the root: the first key that the database ever had,
 * which it stores sealed under the current one.
 */
export class DataKey {
  /** In the keys' order. */
  readonly ids: string[];
  private readonly masters: Master[];
  private root: Master;

  constructor(...keys: Buffer[]) {
    const byId = new Map(keys.map((key) => new Master(key)).map((one) => [one.id.toString('hex'), one]));
    this.ids = [...byId.keys()];
    this.masters = [...byId.values()];
    this.root = this.masters.at(-1)!;
  }

  seal(workspaceId: string, purpose: string, plain: Uint8Array): Buffer {
    const master = this.masters[0]!;
    return Buffer.concat([master.id, seal(master.derive(`workspace ${workspaceId}`), plain, purpose)]);
  }

  unseal(workspaceId: string, purpose: string, sealed: Buffer): Buffer {
    if (sealed.length < KEY_ID_BYTES) throw damagedData();
    const master = this.masterOf(sealed.subarray(0, KEY_ID_BYTES));
    return unseal(master.derive(`workspace ${workspaceId}`), sealed.subarray(KEY_ID_BYTES), purpose);
  }

  /** Recovers the output of `seal` if only a few neighbouring bytes have changed. */
  correct(workspaceId: string, purpose: string, sealed: Buffer): Buffer | undefined {
    for (const master of this.masters) {
      const corrected = correctSeal(
        master.derive(`workspace ${workspaceId}`),
        sealed.subarray(KEY_ID_BYTES),
        purpose,
      );
      if (corrected) return Buffer.concat([master.id, corrected]);
    }
    return undefined;
  }

  sealJson(workspaceId: string, purpose: string, value: unknown): Buffer {
    return this.seal(workspaceId, purpose, Buffer.from(JSON.stringify(value)));
  }

  unsealJson<Value>(workspaceId: string, purpose: string, sealed: Buffer): Value {
    return JSON.parse(this.unseal(workspaceId, purpose, sealed).toString()) as Value;
  }

  /** A keyed hash, so that nobody without the root can confirm a guess at `content`. */
  fingerprinter(workspaceId: string, purpose: string): (...content: (string | Buffer)[]) => string {
    const key = this.root.derive(`fingerprint ${workspaceId} ${purpose}`);
    return (...content) =>
      content.reduce((mac, part) => mac.update(part), createHmac('sha256', key)).digest('hex');
  }

  sealRoot(): Buffer {
    return this.seal(INSTALLATION, ROOT, this.root.bytes);
  }

  /** Call it before any fingerprint is made. */
  openRoot(sealed: Buffer): void {
    this.root = new Master(this.unseal(INSTALLATION, ROOT, sealed));
  }

  /** For a database with no stored root yet: uses the key that its data is sealed under. */
  rootAt(id: string): void {
    this.root = this.masterOf(Buffer.from(id, 'hex'));
  }

  private masterOf(id: Buffer): Master {
    const master = this.masters.find((candidate) => candidate.id.equals(id));
    if (master) return master;
    throw new Problem(
      500,
      'wrong-data-key',
      'The stored data was sealed with another data key. Restore that key.',
      { keyId: id.toString('hex') },
    );
  }
}
