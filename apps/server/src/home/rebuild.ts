import { randomUUID } from 'node:crypto';
import { type KeptRules, type KeptWorkspace, unfinishedErasures } from '@weir/policy';
import type { ErasureTarget } from '@weir/shared/contracts/api';
import { Problem } from '@weir/shared/contracts/problems';
import { DataKey } from '@weir/shared/platform/sealing';
import { HOME_WORKSPACE } from '@weir/shared/contracts/workspace';
import { DATABASE, markIfNew, SAFEGUARDS, setMark } from '@weir/shared/platform/home';
import { usableHomeKeys, writeNewHomeKey } from '../master-keys';
import { keepsRules } from './home-problems';
import { SafeguardFiles } from './safeguard-files';
import { setAside } from './set-aside';

export interface Rebuild {
  /** The folder that now holds what there was. */
  setAside: string | null;
  /** If not, the default class is `local-only`. */
  keptRules: boolean;
  /** To be done again once rows are back. */
  unfinished: { workspace: string; target: ErasureTarget }[];
}

/** Clears the way for the next start to make a database from the safeguards. The caller holds the home's lock. */
export function beginRebuild(home: string): Rebuild {
  markIfNew(home);
  const keys = usableHomeKeys(home, 'data');
  const found = keys && new SafeguardFiles(home, new DataKey(...keys));
  const lostKeys = (['data', 'vault'] as const).filter((name) => !usableHomeKeys(home, name));
  const isUseless = !found || found.lacking.includes('workspaces');
  // The database first: a home without one refuses, wherever this is cut short.
  const folder = setAside(home, [
    DATABASE,
    ...(isUseless ? [SAFEGUARDS] : []),
    ...lostKeys.map((name) => `${name}.key`),
  ]);
  for (const name of lostKeys) writeNewHomeKey(home, name);

  const safeguards = new SafeguardFiles(home, new DataKey(...usableHomeKeys(home, 'data')!));
  const keptRules = keepsRules(safeguards);
  safeguards.adoptRoot();
  safeguards.setRestoring(false);
  if (!keptRules) keepEverythingLocal(safeguards);
  safeguards.setRestoring(true);
  setMark(home, 'rebuilding', true);
  const unfinished = Object.entries(safeguards.read<KeptWorkspace>('workspaces')).flatMap(([id, { name }]) =>
    unfinishedErasures(safeguards, id).map(({ target }) => ({ workspace: name!, target })),
  );
  return { setAside: folder, keptRules, unfinished };
}

/** Gives the folder that the old file is in, if there was one. */
export function replaceVaultKey(home: string): string | null {
  if (process.env.WEIR_VAULT_KEY || process.env.WEIR_VAULT_KEY_FILE)
    throw new Problem(409, 'key-is-given', 'The vault key comes from WEIR_VAULT_KEY. Set that to a new one.');
  const folder = setAside(home, ['vault.key']);
  writeNewHomeKey(home, 'vault');
  return folder;
}

/** A home that has lost its rules delivers nothing, whatever is resumed, until someone says otherwise. */
function keepEverythingLocal(safeguards: SafeguardFiles): void {
  if (safeguards.lacking.includes('workspaces')) {
    const createdAt = new Date().toISOString();
    const home: KeptWorkspace = { name: HOME_WORKSPACE, partitions: 1, createdAt, isClosed: false };
    safeguards.set('workspaces', randomUUID(), home);
  }
  for (const id of Object.keys(safeguards.read('workspaces'))) {
    const kept = safeguards.get<KeptRules>('rules', id) ?? {
      version: 0,
      default: 'full',
      redact: true,
      rules: [],
    };
    safeguards.set<KeptRules>('rules', id, {
      ...kept,
      default: kept.default === 'full' ? 'local-only' : kept.default,
      rules: kept.rules.filter((rule) => rule.class !== 'full'),
    });
  }
}
