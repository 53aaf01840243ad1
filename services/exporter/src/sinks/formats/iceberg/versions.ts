import { codeOf, Problem } from '@weir/shared/contracts/problems';
import { foreignObject, NO_ROWS, type ObjectStore, type Permit, RetryLater } from '../../destination';
import { emptyTable, formatMetadata, KEPT, parseMetadata, type TableState } from './metadata';

export const MAX_RACES = 40;

export function tableBusy(): RetryLater {
  return new RetryLater('table-busy', 'Other exporters kept committing first. Weir will try again.', 1000);
}

export function tableDamaged(location: string): Problem {
  const message = `${location} is missing or unreadable, and the Iceberg table needs it. Run "weir receipts repair".`;
  return new Problem(409, 'table-damaged', message);
}

/** A table's numbered metadata files. Creating the next one is the commit; the hint only follows. */
export class Versions {
  private readonly hint: string;

  constructor(
    private readonly store: ObjectStore,
    private readonly folder: string,
  ) {
    this.hint = `${folder}/metadata/version-hint.text`;
  }

  async latest(known?: TableState): Promise<TableState> {
    let version = known?.version ?? (await this.hinted());
    let file: Buffer | undefined;
    // Versions have no gaps, so strides that double find the end quickly, even with no hint.
    for (let stride = 1; stride > 0;) {
      const found = await this.store.read(this.locationOf(version + stride));
      if (found) [version, file, stride] = [version + stride, found, stride * 2];
      else stride = stride > 1 ? 1 : 0;
    }
    if (known?.version === version) return known;
    return this.stateAt(version, file);
  }

  /** What a reader finds. */
  async announced(): Promise<TableState> {
    const version = await this.hinted();
    if (version === 0) throw tableDamaged(this.hint);
    return this.stateAt(version);
  }

  /** Trusts no hint. Gives the highest number in use, and the newest state that can be read. */
  async salvage(): Promise<{ last: number; state: TableState }> {
    const names = await this.store.list(`${this.folder}/metadata`);
    const taken = new Set(names.map((name) => Number(/^v(\d{1,9})\.metadata\.json$/.exec(name)?.[1] ?? 0)));
    const last = [...taken].reduce((most, version) => Math.max(most, version), 0);
    // A free name would let a slow writer commit under it.
    for (let version = 1; version < last; version++)
      if (!taken.has(version)) await this.store.create(this.locationOf(version), [Buffer.alloc(0)], NO_ROWS);
    for (let version = last; version > Math.max(last - KEPT, 0); version--) {
      try {
        return { last, state: await this.stateAt(version) };
      } catch (error) {
        if (codeOf(error) !== 'table-damaged') throw error;
      }
    }
    return { last, state: emptyTable() };
  }

  /** False if another commit took the version. */
  async commit(state: TableState, permit: Permit): Promise<boolean> {
    const location = this.locationOf(state.version);
    const file = formatMetadata(state, this.store.uriOf(this.folder));
    if (await this.store.create(location, [file], permit)) return true;
    // A store that repeats a request whose reply was lost finds its own object in the way.
    const found = await this.store.read(location);
    if (!found?.length) throw tableBusy();
    return found.equals(file);
  }

  /** Looks again after each write, since that may have replaced the hint of a later commit. */
  async announce(state: TableState): Promise<void> {
    for (let races = 0; races < MAX_RACES; races++) {
      await this.store.replace(this.hint, [Buffer.from(String(state.version))], NO_ROWS);
      const latest = await this.latest(state);
      if (latest === state) return;
      state = latest;
    }
    throw tableBusy();
  }

  /** Empties the file that `state` has made too old. Were its name freed, a slow writer could commit under it. */
  async retire({ version }: TableState): Promise<void> {
    if (version > KEPT) await this.store.replace(this.locationOf(version - KEPT), [Buffer.alloc(0)], NO_ROWS);
  }

  /** Makes `state` durable, and clears up after writes that were cut short around it. */
  async recover({ version }: TableState): Promise<void> {
    for (const location of [this.locationOf(version), this.locationOf(version + 1), this.hint])
      await this.store.recover(location);
  }

  private async stateAt(version: number, file?: Buffer): Promise<TableState> {
    if (version === 0) return emptyTable();
    const location = this.locationOf(version);
    file ??= await this.store.read(location);
    const state = file ? parseMetadata(file, version) : 'damaged';
    if (state === 'damaged') throw tableDamaged(location);
    if (state === 'foreign')
      throw foreignObject(location, "Weir, which must be the table's only writer, did not commit it");
    return state;
  }

  private async hinted(): Promise<number> {
    const text = (await this.store.read(this.hint))?.toString().trim() ?? '';
    return /^\d{1,15}$/.test(text) ? Number(text) : 0;
  }

  private locationOf(version: number): string {
    return `${this.folder}/metadata/v${version}.metadata.json`;
  }
}
