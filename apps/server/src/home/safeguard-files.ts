import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NO_WORKSPACE } from '@weir/shared/platform/database';
import {
  type Kept,
  SAFEGUARD_PARTS,
  type SafeguardPart,
  Safeguards,
} from '@weir/shared/contracts/safeguards';
import type { DataKey } from '@weir/shared/platform/sealing';
import { hasMark, SAFEGUARDS, setMark, replaceFile } from '@weir/shared/platform/home';

/** A file is the sealed root of the data key's fingerprints, which a new database needs too, and then its part. */
export class SafeguardFiles extends Safeguards {
  readonly folder: string;
  isRestoring: boolean;
  private readonly opened = new Map<SafeguardPart, Buffer>();
  private sealedRoot: Buffer | undefined;

  constructor(
    private readonly home: string,
    private readonly dataKey: DataKey,
  ) {
    super();
    this.folder = join(home, SAFEGUARDS);
    this.isRestoring = hasMark(home, 'restoring');
    this.readFiles();
  }

  get lacking(): SafeguardPart[] {
    return SAFEGUARD_PARTS.filter((part) => !this.opened.has(part));
  }

  /** There are files, but none that the key opens. */
  get isForeign(): boolean {
    return this.opened.size === 0 && SAFEGUARD_PARTS.some((part) => existsSync(join(this.folder, part)));
  }

  setRestoring(isRestoring: boolean): void {
    setMark(this.home, 'restoring', isRestoring);
    this.isRestoring = isRestoring;
  }

  readFiles(): void {
    const rootBytes = this.dataKey.sealRoot().length;
    for (const part of SAFEGUARD_PARTS) {
      try {
        const file = readFileSync(join(this.folder, part));
        const root = file.subarray(0, rootBytes);
        const sealed = file.subarray(rootBytes);
        this.opened.set(part, this.dataKey.unseal(NO_WORKSPACE, purposeOf(part, root), sealed));
        this.sealedRoot = root;
      } catch {
        this.opened.delete(part);
      }
    }
  }

  read<Value>(part: SafeguardPart): Kept<Value> {
    return JSON.parse(this.opened.get(part)?.toString() ?? '{}') as Kept<Value>;
  }

  write<Value>(part: SafeguardPart, kept: Kept<Value>): void {
    const plain = Buffer.from(JSON.stringify(kept));
    if (!this.isRestoring && !this.opened.get(part)?.equals(plain)) this.save(part, plain);
  }

  /** Makes the tombstones' fingerprints count in a new database. */
  adoptRoot(): void {
    if (this.sealedRoot) this.dataKey.openRoot(this.sealedRoot);
  }

  /** Moves every part to the first data key. */
  rewrap(): void {
    this.adoptRoot();
    for (const [part, plain] of this.opened) this.save(part, plain);
  }

  private save(part: SafeguardPart, plain: Buffer): void {
    const root = this.dataKey.sealRoot();
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const sealed = this.dataKey.seal(NO_WORKSPACE, purposeOf(part, root), plain);
    replaceFile(join(this.folder, part), Buffer.concat([root, sealed]));
    this.opened.set(part, plain);
  }
}

/** With the root, so that damage to any byte of the file shows. */
function purposeOf(part: SafeguardPart, sealedRoot: Buffer): string {
  return `safeguards ${part} ${sealedRoot.toString('hex')}`;
}
