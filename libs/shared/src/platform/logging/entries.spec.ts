import fc from 'fast-check';
import { safeFields } from './entries';

const PIECES = ['\n', '\n    at ', '/canary/', 'canary.js:1:1', ' (', ')', 'Error: ', 'canary '];
const text = fc.array(fc.constantFrom(...PIECES)).map((pieces) => `${pieces.join('')} canary`);

it('lets no text through any member, nor through an error, its members, its stack or its cause', () => {
  const property = fc.property(text, text, (one, other) => {
    const cause = Object.assign(new TypeError(other), { message: one });
    const error = Object.assign(new Error(one, { cause }), { code: other, type: other, parameters: [one] });
    for (const name of ['workspace', 'sink', 'task', 'route', 'status', 'ms', 'code', 'error', 'unknown'])
      expect(JSON.stringify(safeFields({ error, [name]: one }))).not.toContain('canary');
  });
  fc.assert(property, { seed: 1 });
});

it("keeps an error's class, code and place, without directories", () => {
  const error = Object.assign(new RangeError('/secret'), { code: 'ENOENT' });
  const at = expect.arrayContaining([expect.stringMatching(/^[^/]*entries\.spec\.ts:\d+:\d+$/)]);
  expect(safeFields({ error })).toMatchObject({ error: { class: 'RangeError', code: 'ENOENT', at } });
});
