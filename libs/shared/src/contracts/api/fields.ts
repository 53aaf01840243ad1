import { z } from 'zod';
import { PRIVACY_CLASSES } from '../privacy';

export const count = z.int().nonnegative();
export const instant = z.iso.datetime({ offset: true });
export const privacyClass = z.enum(PRIVACY_CLASSES);
export const path = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/, 'A path cannot hold a NUL character');
export const label = z.string().min(1).max(512);

/** Each bad item costs some 500 bytes to describe, so no more are looked at than it takes to refuse the list. */
export function list<Item extends z.ZodType>(
  item: Item,
  most: number,
): z.ZodType<z.output<Item>[], z.input<Item>[]> {
  const start = (given: z.input<Item>[]): unknown =>
    Array.isArray(given) && given.length > most ? given.slice(0, most + 1) : given;
  return z.preprocess(start, z.array(item).max(most));
}

export const nothing = z.strictObject({});

/** Safe as it stands in a file name, a URL, a topic and a consumer group. */
export const sinkName = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w-]{0,62}$/,
    'A name is 1 to 63 letters, digits, "-" or "_", and starts with a letter or digit',
  );

export const workspaceName = z
  .string()
  .regex(/^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$/, 'A name is 1 to 40 lower-case letters, digits or inner "-"');
