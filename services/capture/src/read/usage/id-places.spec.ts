import fc from 'fast-check';
import { IdPlaces } from './id-places';

it('numbers ids in the order that they first come', () => {
  const id = fc.oneof(
    fc.maxSafeNat(),
    fc.nat(9),
    fc.nat(9).map((high) => high * 2 ** 32),
  );
  fc.assert(
    fc.property(fc.array(id, { size: 'medium' }), (ids) => {
      const distinct = [...new Set(ids)];
      const places = new IdPlaces(distinct.length);
      expect(ids.map((one) => places.of(one))).toEqual(ids.map((one) => distinct.indexOf(one)));
    }),
    { seed: 7 },
  );
});
