import { hiddenPlaces } from './hidden-places';

const facts = (cwd: string, touched: string[], searched: string[] = []) => ({
  ...{ session: 's', time: null, type: 'assistant', retells: false },
  ...{ cwd, touched, searched },
});

it.each([
  ['nothing, when the same places show', '/w/shop', ['/etc/a'], ['/etc/a'], []],
  ['the cwd, and no part of a secret', '/w/shop', ['/w/shop/se/cr/et'], [], ['/w/shop/']],
  ['what it shares with the cwd', '/w/shop', ['/w/diary/a'], [], ['/w/']],
  ['what it shares with a path that shows', '/w/shop', ['/tmp/secret/a'], ['/tmp/[marker]/a'], ['/tmp/']],
  ['the parent that it goes up to', '/w/shop', ['/w/shop/../diary/a'], [], ['/w/shop/../']],
  ['the root, if it goes up later', '/w/shop', ['/w/shop/a/../../diary'], [], ['/']],
  ['the root', '/w/shop', ['/se/cret'], [], ['/']],
  ['a drive', 'C:\\w\\shop', ['D:\\diary\\a'], [], ['D:\\']],
])('widens a hidden path to %s', (_, cwd, original, redacted, expected) => {
  expect(hiddenPlaces(facts(cwd, original), facts(cwd, redacted))).toEqual(expected);
});

it('counts a search that shows only as a touch', () => {
  expect(hiddenPlaces(facts('/w/shop', ['/x'], ['/x']), facts('/w/shop', ['/x']))).toEqual(['/x/']);
});
