import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { type FileDamage, type FileSums, type KeptSums, readSums, writeSums } from './file-sums';
import { correctPage, PAGE_BYTES, sumOf } from './page-sum';

/** Tables and indexes with their maps, and the record of which transactions have committed. */
const GUARDED = /(?:^|\/)((?:base\/\d+|global)\/\d[\w.]*|pg_xact\/\w+)$/;
/** PostgreSQL rebuilds a blank or missing page of these maps by itself. */
const MAP = /_(fsm|vm)$/;
/** The most pages to sum in one close. Later closes do the rest of a large database. */
const MOST_PAGES_SUMMED = 8192;

/**
 * Notices when the database's files have changed while it was closed. PostgreSQL would take a table that was cut short
 * for a shorter one, and its own checksums would double what an import writes to the log.
 */
export class PageGuard {
  /** The damage found on opening. Until `markRepaired`, every later opening finds it too. */
  readonly damaged: FileDamage[];
  private readonly kept: KeptSums;
  private readonly changed = new Set<string>();

  constructor(private readonly dataDir: string) {
    const found = readSums(dataDir);
    // After a crash a page may rightly be newer than its sum.
    this.kept =
      found?.control === this.controlCrc()
        ? found
        : { files: new Map(), control: 0, sealed: {}, damaged: [] };
    const earlier = found?.damaged.filter((damage) => this.isStillThere(damage)) ?? [];
    const resized = Array.from(
      this.kept.files,
      ([path, { bytes }]) => this.checkSize(path, bytes) ?? [],
    ).flat();
    this.damaged = [...new Map([...earlier, ...resized].map((damage) => [damage.path, damage])).values()];
    if (this.damaged.length + (found?.damaged.length ?? 0) > 0) this.remember(this.damaged);
  }

  markRepaired(): void {
    this.remember([]);
  }

  /** Corrects a page with one wrong byte, in memory and on disk. Returns the damage if it is worse. */
  afterRead(file: string, bytes: Buffer, position: number): FileDamage | undefined {
    const path = GUARDED.exec(file)?.[1];
    const sums = path === undefined ? undefined : this.kept.files.get(path)?.sums;
    if (path === undefined || !sums || position % PAGE_BYTES !== 0) return undefined;
    for (let start = 0; start + PAGE_BYTES <= bytes.length; start += PAGE_BYTES) {
      const page = (position + start) / PAGE_BYTES;
      const content = bytes.subarray(start, start + PAGE_BYTES);
      const crc = sums[2 * page];
      if (!crc || crc === crc32(content)) continue;
      if (correctPage(content, { crc, total: sums[2 * page + 1]! })) this.rewrite(path, page, content);
      else if (MAP.test(path)) this.rewrite(path, page, content.fill(0));
      else if (!isPartOf(this.kept.sealed.rows, path)) {
        this.remember([{ path, page, crc }]);
        return { path, page, crc };
      }
    }
    return undefined;
  }

  beforeChange(file: string, from: number, to = Infinity): void {
    const path = GUARDED.exec(file)?.[1];
    if (path === undefined) return;
    this.changed.add(path);
    const [first, end] = [Math.floor(from / PAGE_BYTES), Math.ceil(to / PAGE_BYTES)];
    this.kept.files.get(path)?.sums.fill(0, 2 * first, 2 * end);
  }

  /** Call it after a clean close. Damage in the `sealed` files is left to the seals, which confine it to one value. */
  save(sealed: KeptSums['sealed']): void {
    const files = new Map<string, FileSums>();
    let allowance = MOST_PAGES_SUMMED;
    for (const path of this.guardedFiles()) {
      const known = this.kept.files.get(path);
      const file = known && !this.changed.has(path) ? known : this.measure(path, known);
      if (isPartOf(sealed.values, path)) file.sums = new Uint32Array();
      allowance -= this.fillIn(path, file.sums, allowance);
      files.set(path, file);
    }
    writeSums(this.dataDir, { files, control: this.controlCrc(), sealed, damaged: [] });
  }

  private checkSize(path: string, bytes: number): FileDamage | undefined {
    const found = this.sizeOf(path);
    if (found === bytes) return undefined;
    if (MAP.test(path)) this.beforeChange(path, 0);
    else if (found === undefined && bytes === 0) writeFileSync(join(this.dataDir, path), '', { mode: 0o600 });
    else return { path, bytes };
    return undefined;
  }

  private isStillThere(damage: FileDamage): boolean {
    const size = this.sizeOf(damage.path);
    if ('bytes' in damage) return size !== damage.bytes;
    if (size === undefined) return true;
    const content = Buffer.alloc(PAGE_BYTES);
    this.withFile(damage.path, 'r', (file) =>
      readSync(file, content, 0, PAGE_BYTES, damage.page * PAGE_BYTES),
    );
    return crc32(content) !== damage.crc;
  }

  private remember(damaged: FileDamage[]): void {
    writeSums(this.dataDir, { ...this.kept, damaged });
  }

  private rewrite(path: string, page: number, content: Buffer): void {
    this.beforeChange(path, page * PAGE_BYTES, (page + 1) * PAGE_BYTES);
    this.withFile(path, 'r+', (file) => {
      writeSync(file, content, 0, PAGE_BYTES, page * PAGE_BYTES);
      fsyncSync(file);
    });
  }

  private measure(path: string, known: FileSums | undefined): FileSums {
    const bytes = this.sizeOf(path)!;
    const sums = new Uint32Array(2 * Math.floor(bytes / PAGE_BYTES));
    if (known) sums.set(known.sums.subarray(0, sums.length));
    return { bytes, sums };
  }

  /** Gives how many pages it has summed. */
  private fillIn(path: string, sums: Uint32Array, most: number): number {
    const pages: number[] = [];
    for (let page = 0; 2 * page < sums.length && pages.length < most; page++)
      if (sums[2 * page] === 0) pages.push(page);
    if (pages.length === 0) return 0;
    const content = Buffer.alloc(PAGE_BYTES);
    this.withFile(path, 'r', (file) => {
      for (const page of pages) {
        readSync(file, content, 0, PAGE_BYTES, page * PAGE_BYTES);
        const { crc, total } = sumOf(content);
        sums.set([crc, total], 2 * page);
      }
    });
    return pages.length;
  }

  private guardedFiles(): string[] {
    const namesIn = (folder: string): string[] =>
      readdirSync(join(this.dataDir, folder)).map((name) => `${folder}/${name}`);
    const databases = namesIn('base').filter((folder) => /\d$/.test(folder));
    return ['pg_xact', 'global', ...databases].flatMap(namesIn).filter((path) => GUARDED.test(path));
  }

  private sizeOf(path: string): number | undefined {
    return statSync(`${this.dataDir}/${path}`, { throwIfNoEntry: false })?.size;
  }

  private controlCrc(): number {
    const path = join(this.dataDir, 'global/pg_control');
    return existsSync(path) ? crc32(readFileSync(path)) : -1;
  }

  private withFile(path: string, flags: string, work: (file: number) => void): void {
    const file = openSync(join(this.dataDir, path), flags);
    try {
      work(file);
    } finally {
      closeSync(file);
    }
  }
}

export function describeFileDamage(damage: FileDamage): string {
  return 'bytes' in damage
    ? `its file ${damage.path} is missing, or no longer has ${damage.bytes} bytes`
    : `page ${damage.page} of its file ${damage.path} has changed`;
}

/** A large table goes on in files that end in `.1`, `.2` and so on. */
function isPartOf(table: string | undefined, path: string): boolean {
  return path.split('.')[0] === table;
}
