import { Problem } from '@weir/shared/contracts/problems';

/**
 * The last part of each key and folder in a page of ListObjectsV2, and the token of the next page. Weir's own names need
 * no escapes, so none is undone in them.
 */
export function parseListing(document: string): { names: string[]; next?: string } {
  const next = /<NextContinuationToken>([^<]+)</.exec(document)?.[1];
  // Taking anything else for an empty or a last page would deliver rows twice.
  if (!document.includes('</ListBucketResult>') || (document.includes('<IsTruncated>true<') && !next)) {
    const message = "The store's list of objects is incomplete. Check that it supports ListObjectsV2.";
    throw new Problem(502, 'listing-unreadable', message);
  }
  const keys = Array.from(
    document.matchAll(/<Key>([^<]*)<\/Key>|<CommonPrefixes>\s*<Prefix>([^<]*)\/</g),
    ([, key, folder]) => key ?? folder!,
  );
  return { names: keys.map((key) => key.slice(key.lastIndexOf('/') + 1)), next };
}
