import { parseListing } from './s3-listing';

const page = (body: string) => `<ListBucketResult>${body}</ListBucketResult>`;

it('gives the names under any prefix, and the way to the next page', () => {
  const body = '<IsTruncated>true</IsTruncated><NextContinuationToken>a/b=</NextContinuationToken>';
  expect(parseListing(page(`${body}<Contents><Key>r&amp;d/rows/p0-1.jsonl</Key></Contents>`))).toEqual({
    names: ['p0-1.jsonl'],
    next: 'a/b=',
  });
});

it('gives the folders too, but not the prefix that was asked for', () => {
  const body = '<Prefix>a/rows/</Prefix><CommonPrefixes><Prefix>a/rows/one/</Prefix></CommonPrefixes>';
  expect(parseListing(page(body)).names).toEqual(['one']);
});

it.each(['<html>Sign in</html>', '<ListBucketResult><Contents>', page('<IsTruncated>true</IsTruncated>')])(
  'does not take %s for the whole list',
  (document) => expect(() => parseListing(document)).toThrow('incomplete'),
);
