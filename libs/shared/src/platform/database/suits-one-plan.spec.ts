import { suitsOnePlan } from './suits-one-plan';

const BY_KEY = 'SELECT FROM t WHERE key = ANY($1)';

it.each<[string, string, unknown[] | undefined, boolean]>([
  ['plain values', BY_KEY, [['a'], 1, null, undefined, new Date(0), Buffer.alloc(1)], true],
  ['a column that may be null', 'SELECT FROM t WHERE leader IS NULL OR leader = $1', ['a'], true],
  ['a long array', BY_KEY, [Array(17).fill('a')], false],
  ['an object', BY_KEY, [{}], false],
  ['an array of objects', BY_KEY, [[{}]], false],
  ['no parameters, whose text may hold its values', 'SELECT 1', undefined, false],
  ['a filter that null turns off', 'SELECT FROM t WHERE $5::bigint[] IS NULL OR seq = ANY($5)', [[1]], false],
  ['a filter that empty text turns off', "SELECT FROM t WHERE $1 = '' OR key > $1", ['a'], false],
])('decides on %s', (_, sql, parameters, suits) => {
  expect(suitsOnePlan(sql, parameters)).toBe(suits);
});
