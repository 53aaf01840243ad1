import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SAFEGUARD_PARTS } from '@weir/shared/contracts/safeguards';
import { DataKey } from '@weir/shared/platform/sealing';
import { SAFEGUARDS, replaceFile } from '@weir/shared/platform/home';
import { setting } from '../environment';
import { SafeguardFiles } from './safeguard-files';

const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const KEY_DIGITS = 43;

/** Puts right one wrong character of `data.key`, if the key that results opens the safeguards. Says whether it has. */
export function correctDataKey(home: string): boolean {
  const path = join(home, 'data.key');
  const sample = SAFEGUARD_PARTS.map((part) => join(home, SAFEGUARDS, part)).find(existsSync);
  if (setting('WEIR_DATA_KEY') || !existsSync(path) || !sample) return false;
  const sealed = readFileSync(sample).subarray(0, 16).toString('hex');
  const digits = readFileSync(path, 'latin1').slice(0, KEY_DIGITS);
  for (let at = 0; at < KEY_DIGITS; at++) {
    for (const digit of BASE64) {
      const key = Buffer.from(digits.slice(0, at) + digit + digits.slice(at + 1), 'base64');
      const dataKey = new DataKey(key);
      if (!sealed.startsWith(dataKey.ids[0]!) || new SafeguardFiles(home, dataKey).isForeign) continue;
      replaceFile(path, `${key.toString('base64')}\n`);
      return true;
    }
  }
  return false;
}
