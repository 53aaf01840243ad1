import type { Archive, Delivered } from './destination';

/** What is wrong with a receipt's object, if anything. Throws if it cannot be read. */
export async function faultIn(
  archive: Archive,
  { location, contentHash, byteCount }: Delivered,
): Promise<string | undefined> {
  const found = await archive.digest(location);
  if (!found) return 'The object is missing.';
  if (found.byteCount !== byteCount)
    return `The object has ${found.byteCount} bytes, and its receipt says ${byteCount}.`;
  return found.contentHash === contentHash ? undefined : "The object's hash is not the one on its receipt.";
}
