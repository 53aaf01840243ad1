import fc from 'fast-check';
import { textOf } from '@weir/agents/json';
import { indentJson } from './json';

it('indents as JSON.stringify does', () => {
  const property = fc.property(fc.jsonValue({ maxDepth: 5 }), (value) => {
    expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
  });
  fc.assert(property, { seed: 1 });
});

it('keeps big integers, repeated keys and text that is not JSON', () => {
  expect(indentJson('{"a":12345678901234567890, "a":1.0}')).toBe(
    '{\n  "a": 12345678901234567890,\n  "a": 1.0\n}',
  );
  expect(indentJson('a, b: {c}')).toBe('a, b: {c}');
});

it('copes with any depth', () => {
  const deep = '['.repeat(100_000) + ']'.repeat(100_000);
  expect(indentJson(deep).length).toBeLessThan(deep.length * 40);
  expect(textOf(JSON.parse(deep))).toMatch(/^\[|too deeply/);
});
