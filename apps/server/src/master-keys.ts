import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Problem, REBUILD } from '@weir/shared/contracts/problems';
import type { ServiceName } from '@weir/shared/contracts/routes';
import { DataKey, KEY_BYTES } from '@weir/shared/platform/sealing';
import { MasterKeys } from '@weir/vault';
import { hasMark, replaceFile } from '@weir/shared/platform/home';
import { invalidSetting, parseKey, requiredSetting, setting } from './environment';

/** A process holds only the keys that its services need. */
export interface Keys {
  dataKey?: DataKey;
  vaultKeys?: MasterKeys;
}

type KeyName = 'data' | 'vault';

interface KeyText {
  /** The variable or the file. */
  source: string;
  text: string;
  save?: (keys: readonly Buffer[]) => void;
}

export function clusterKeys(services: readonly ServiceName[]): Keys {
  const needsDataKey = services.some((service) => service !== 'vault');
  const read = (source: string): KeyText => ({ source, text: requiredSetting(source) });
  if (!services.includes('vault')) return { dataKey: clusterDataKey() };
  // A vault that is given the data key reads it only to see that its own is another.
  const data = needsDataKey || process.env.WEIR_DATA_KEY ? read('WEIR_DATA_KEY') : undefined;
  const { dataKey, vaultKeys } = keysIn(data, read('WEIR_VAULT_KEY'));
  return needsDataKey ? { dataKey, vaultKeys } : { vaultKeys };
}

/** Each from its variable if that is set, or else the home's own, made on first use. */
export function homeKeys(home: string): Required<Keys> {
  return keysIn(homeKey(home, 'data'), homeKey(home, 'vault')) as Required<Keys>;
}

/** Undefined if the key is missing or damaged. */
export function usableHomeKeys(home: string, name: KeyName): Buffer[] | undefined {
  try {
    return listIn(homeKey(home, name));
  } catch (error) {
    if (error instanceof Problem && error.details.remedy) return undefined;
    throw error;
  }
}

export function writeNewHomeKey(home: string, name: KeyName): void {
  writeKeys(join(home, `${name}.key`), [randomBytes(KEY_BYTES)]);
}

export function clusterDataKey(): DataKey {
  return new DataKey(...listIn({ source: 'WEIR_DATA_KEY', text: requiredSetting('WEIR_DATA_KEY') }));
}

/** Puts a new key first in the home's file. Undefined where the keys are the operator's. */
export function renewHomeDataKey(home: string): { dataKey: DataKey; retireOthers(): void } | undefined {
  const kept = homeKey(home, 'data');
  const { save } = kept;
  if (!save) return undefined;
  const keys = [randomBytes(KEY_BYTES), ...listIn(kept)];
  // Saved first: nothing may be sealed with a key that a crash would lose.
  save(keys);
  return { dataKey: new DataKey(...keys), retireOthers: () => save(keys.slice(0, 1)) };
}

function listIn({ source, text }: KeyText): Buffer[] {
  return text
    .trim()
    .split(/[\s,]+/)
    .map((key) => parseKey(source, key));
}

function keysIn(data: KeyText | undefined, vault: KeyText): Keys {
  const { source, save } = vault;
  const dataKeys = data && listIn(data);
  const vaultKeys = listIn(vault);
  if (vaultKeys.some((key) => dataKeys?.some((dataKey) => dataKey.equals(key))))
    throw invalidSetting(`${source} must differ from the data key. Make one with "openssl rand -base64 32".`);
  return { dataKey: dataKeys && new DataKey(...dataKeys), vaultKeys: new MasterKeys(vaultKeys, save) };
}

function homeKey(home: string, name: KeyName): KeyText {
  const variable = `WEIR_${name.toUpperCase()}_KEY`;
  const given = setting(variable);
  if (given) return { source: variable, text: given };

  const path = join(home, `${name}.key`);
  const what = { data: 'the data', vault: 'credentials' }[name];
  if (!existsSync(path)) {
    if (!hasMark(home, 'first-start'))
      throw keyUnusable(name, `no-${name}-key`, `${path} is missing, and ${what} cannot be read without it.`);
    writeNewHomeKey(home, name);
  }
  const key = {
    source: path,
    text: readFileSync(path, 'utf8'),
    save: (keys: readonly Buffer[]) => writeKeys(path, keys),
  };
  try {
    listIn(key);
  } catch {
    throw keyUnusable(
      name,
      `damaged-${name}-key`,
      `${path} is damaged, and ${what} cannot be read without it.`,
    );
  }
  return key;
}

function writeKeys(path: string, keys: readonly Buffer[]): void {
  replaceFile(path, keys.map((key) => `${key.toString('base64')}\n`).join(''));
}

function keyUnusable(name: 'data' | 'vault', code: string, cause: string): Problem {
  const [remedy, effect] =
    name === 'data'
      ? [REBUILD, 'sets the data aside and starts again, without your rules and erasures']
      : ['weir restore vault-key', 'makes a new one, after which each credential must be rotated'];
  const message = `${cause} Restore it from a backup, or set WEIR_${name.toUpperCase()}_KEY. If it is gone for good, "${remedy}" ${effect}.`;
  return new Problem(500, code, message, { remedy });
}
