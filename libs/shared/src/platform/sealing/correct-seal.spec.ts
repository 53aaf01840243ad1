import { createHash } from 'node:crypto';
import { DataKey } from './data-key';

const bytesOf = (seed: string, length: number) =>
  createHash('shake256', { outputLength: length }).update(seed).digest();
const dataKey = new DataKey(bytesOf('new', 32), bytesOf('old', 32));

it.each([0, 1, 16, 45])('corrects any one byte of a sealed value of %d bytes', (length) => {
  const sealed = new DataKey(bytesOf('old', 32)).seal('w', 'test', bytesOf('plain', length));
  const changes = bytesOf(`changes ${length}`, sealed.length);

  for (const at of sealed.keys()) {
    const damaged = Buffer.from(sealed);
    damaged[at] ^= changes[at] || 1;
    expect(() => dataKey.unseal('w', 'test', damaged)).toThrow();
    expect(dataKey.correct('w', 'test', damaged)).toEqual(sealed);
  }
});

it('makes nothing up for wider damage, another purpose or another key', () => {
  const sealed = dataKey.seal('w', 'test', bytesOf('plain', 200));
  const twice = Buffer.from(sealed);
  twice[20] ^= 1;
  twice[120] ^= 1;

  expect(dataKey.correct('w', 'test', sealed)).toEqual(sealed);
  for (const damaged of [twice, sealed.subarray(0, -1), Buffer.from(sealed).fill(0, 32, 40), Buffer.alloc(0)])
    expect(dataKey.correct('w', 'test', damaged)).toBeUndefined();
  expect(dataKey.correct('w', 'tests', sealed)).toBeUndefined();
  expect(new DataKey(bytesOf('other', 32)).correct('w', 'test', sealed)).toBeUndefined();
});
