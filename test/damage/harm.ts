import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Random } from '../../bench/corpus/random';

const PAGE_BYTES = 8192;
const FIRST_OWN_TABLE = 16384;

/** Of a hundred cases. Most files of a database are empty or never read, so an even choice would test little. */
const WEIGHTS = {
  'table or index': 30,
  'stored rows': 8,
  catalogue: 8,
  'log or control file': 10,
  'other database file': 4,
  key: 5,
  'other home file': 12,
  target: 23,
};
export type Group = keyof typeof WEIGHTS;

export interface Harm {
  group: Group;
  description: string;
  apply(): void;
}

export interface Victims {
  root: string;
  home: string;
  files: Map<string, Buffer>;
  /** The database files that an undamaged case reads. */
  inUse: Set<string>;
}

export function chooseHarm({ root, home, files, inUse }: Victims, random: Random): Harm {
  // Only the database knows which file has the segments' bodies, and it notes that with its sums.
  const [, bodies] = /"values":"([^"]+)"/.exec(String(files.get(join(home, 'database/weir-page-sums'))))!;
  const storedRows = join(home, 'database', bodies!);
  const groupOf = (path: string): Group => {
    const name = relative(home, path);
    if (name.startsWith('..')) return 'target';
    if (!name.startsWith('database/')) return name.endsWith('.key') ? 'key' : 'other home file';
    if (/pg_(wal|xact|control)/.test(name) && inUse.has(path)) return 'log or control file';
    if (!/^\d+$/.test(basename(name)) || !inUse.has(path)) return 'other database file';
    if (path === storedRows) return 'stored rows';
    return Number(basename(name)) >= FIRST_OWN_TABLE ? 'table or index' : 'catalogue';
  };
  const group = random.pick(
    Object.entries(WEIGHTS).flatMap(([name, weight]) => new Array<Group>(weight).fill(name as Group)),
  );
  const path = random.pick([...files.keys()].filter((one) => groupOf(one) === group).sort());
  const [what, apply] = harmTo(path, files.get(path)!, random);
  return { group, description: `${what} ${relative(root, path)}`, apply };
}

function harmTo(path: string, content: Buffer, random: Random): [what: string, apply: () => void] {
  const kind = content.length === 0 ? 'delete' : random.pick(['flip', 'flip', 'cut', 'delete']);
  if (kind === 'delete') return ['delete', () => rmSync(path)];
  const at = usedOffset(content, random);
  if (kind === 'cut') {
    // A whole number of pages looks like a sound, shorter table.
    const length = random.chance(0.5) ? at - (at % PAGE_BYTES) : at;
    return [`cut to ${length} bytes`, () => truncateSync(path, length)];
  }
  const bits = random.chance(0.5) ? 1 << random.below(8) : 1 + random.below(255);
  const flipped = Buffer.from(content);
  flipped[at]! ^= bits;
  return [`flip 0x${bits.toString(16)} at ${at} of`, () => writeFileSync(path, flipped)];
}

/** Pages are mostly zeros that nothing reads. */
function usedOffset(content: Buffer, random: Random): number {
  for (let tries = 1; ; tries++) {
    const at = random.below(content.length);
    if (content[at] !== 0 || tries === 1000) return at;
  }
}
