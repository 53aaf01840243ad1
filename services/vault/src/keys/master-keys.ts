import { hkdfSync, randomBytes } from 'node:crypto';
import { KEY_BYTES } from '@weir/shared/platform/sealing';

/** Derived from the key, so that replicas agree on it however their lists are ordered. */
function versionOf(key: Buffer): string {
  return Buffer.from(hkdfSync('sha256', key, 'weir', 'vault key version', 6)).toString('hex');
}

/** The vault's master keys. The first wraps, and all of them unwrap. */
export class MasterKeys {
  private byVersion = new Map<string, Buffer>();

  constructor(
    keys: readonly Buffer[],
    /** Stores the keys durably. Given only where Weir keeps them itself, and so can change them. */
    private readonly save?: (keys: readonly Buffer[]) => void,
  ) {
    this.hold(keys);
  }

  get current(): { version: string; key: Buffer } {
    const [version, key] = this.byVersion.entries().next().value!;
    return { version, key };
  }

  /** If not, they are the operator's, and only the operator changes them. */
  get areWeirsOwn(): boolean {
    return this.save !== undefined;
  }

  get spareVersions(): string[] {
    return [...this.byVersion.keys()].slice(1);
  }

  find(version: string): Buffer | undefined {
    return this.byVersion.get(version);
  }

  /** Puts a new key first, unless the keys are the operator's. */
  renew(): void {
    this.change([randomBytes(KEY_BYTES), ...this.byVersion.values()]);
  }

  /** Forgets all but the first and those named, unless the keys are the operator's. */
  retireAllBut(versions: ReadonlySet<string>): void {
    const kept = [...this.byVersion].filter(([version], place) => place === 0 || versions.has(version));
    this.change(kept.map(([, key]) => key));
  }

  private change(keys: readonly Buffer[]): void {
    if (!this.save) return;
    // Saved first: nothing may be wrapped by a key that a crash would lose.
    this.save(keys);
    this.hold(keys);
  }

  private hold(keys: readonly Buffer[]): void {
    this.byVersion = new Map(keys.map((key) => [versionOf(key), key]));
  }
}
