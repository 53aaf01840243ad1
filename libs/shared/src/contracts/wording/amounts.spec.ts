import { parseLimit } from './amounts';

it.each([
  ['20MB', 20e6],
  ['1.5 GiB', 1.5 * 2 ** 30],
  ['500kb/s', 500_000],
  ['Unlimited', 'unlimited'],
])('reads %s', (text, limit) => expect(parseLimit(text)).toBe(limit));

it.each(['', '20', '0MB', '-1MB', '1e3MB', '5 apples', '99999TB'])('refuses "%s"', (text) =>
  expect(parseLimit(text)).toBeUndefined(),
);
