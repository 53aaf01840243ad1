import fc from 'fast-check';
import { SCHEMAS } from '@weir/shared/contracts/api';
import { sinkFor, sinkNameFor } from './sink-for-target';

it.each([
  ['/mnt/agent-archive/', 'agent-archive'],
  ['/home/ada/.Café logs', 'Cafe-logs'],
  ['/日記', 'sink'],
  ['https://hooks.example/in/s3cr3t', 'hooks-example'],
])('names the sink for %s "%s"', (target, name) => expect(sinkNameFor(target, [])).toBe(name));

it('always gives a valid name that is not taken', () => {
  const targets = fc.oneof(fc.string({ size: 'medium' }), fc.string({ unit: 'binary' }));
  const property = fc.property(targets, (target) => {
    const names: string[] = [];
    while (names.length < 3) names.push(sinkNameFor(target, names));
    expect(new Set(names).size).toBe(3);
    for (const name of names) SCHEMAS.addSink.input.parse({ name, target: '/a' });
  });
  fc.assert(property, { seed: 1 });
});

it.each([
  ['weir+https://weir.example', { target: 'WEIR+HTTPS://Weir.Example:443/' }, true],
  ['weir+https://weir.example', { target: 'https://weir.example' }, false],
  ['https://hooks.example/in?a=1', { target: 'https://hooks.example/in?a=2' }, false],
  ['s3://bucket/a', { target: 'S3://bucket/a/', endpoint: 'https://Store.example/' }, true],
  ['s3://bucket/a', { target: 's3://bucket/A' }, false],
  ['s3://bucket/a', { target: 's3://bucket/a', endpoint: 'https://other.example' }, false],
  ['s3://bucket/a', { target: 's3://bucket/a', format: 'parquet' }, false],
])('takes the sink at %s for %j: %s', (target, asked, isFound) => {
  const sink = { target, format: 'jsonl', endpoint: 'https://store.example' };
  expect(sinkFor([sink as never], asked as never)).toBe(isFound ? sink : undefined);
});
