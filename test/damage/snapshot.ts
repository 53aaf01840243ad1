import { linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Some folders as they are now, to be put back again and again. Each file keeps its inode, through a second link,
 * because Weir takes a copied home for a restore and would hold its sinks.
 */
export class Snapshot {
  readonly files = new Map<string, Buffer>();
  private readonly folders = new Set<string>();
  private readonly links = new Map<string, string>();

  constructor(roots: string[], store: string) {
    mkdirSync(store);
    for (const root of roots) this.folders.add(root);
    for (const folder of this.folders) {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) this.folders.add(path);
        else {
          this.files.set(path, readFileSync(path));
          this.links.set(path, join(store, String(this.links.size)));
          linkSync(path, this.links.get(path)!);
        }
      }
    }
  }

  putBack(): void {
    for (const folder of this.folders) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      for (const name of readdirSync(folder))
        if (!this.folders.has(join(folder, name))) rmSync(join(folder, name), { recursive: true });
    }
    for (const [path, content] of this.files) {
      linkSync(this.links.get(path)!, path);
      if (!readFileSync(path).equals(content)) writeFileSync(path, content);
    }
  }
}
