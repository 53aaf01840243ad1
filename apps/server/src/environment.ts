import { readFileSync } from 'node:fs';
import { messageOf, Problem } from '@weir/shared/contracts/problems';
import { KEY_BYTES } from '@weir/shared/platform/sealing';

export function invalidSetting(message: string): Problem {
  return new Problem(400, 'invalid-setting', message);
}

/** The variable, or the contents of the file that its `_FILE` form names. */
export function setting(name: string): string | undefined {
  const file = process.env[`${name}_FILE`];
  try {
    return process.env[name] || (file ? readFileSync(file, 'utf8').trim() : undefined);
  } catch (error) {
    throw invalidSetting(`The file that ${name}_FILE names cannot be read: ${messageOf(error)}.`);
  }
}

export function requiredSetting(name: string): string {
  const value = setting(name);
  if (!value) throw invalidSetting(`Cluster mode needs ${name}, or ${name}_FILE. Set one of them.`);
  return value;
}

export function parseKey(name: string, base64: string): Buffer {
  const key = Buffer.from(base64, 'base64');
  if (key.length === KEY_BYTES) return key;
  throw invalidSetting(
    `${name} must be ${KEY_BYTES} bytes in base64, as "openssl rand -base64 ${KEY_BYTES}" prints.`,
  );
}
