import { Places } from '../paths/places';
import { touchArguments } from './tool-paths';

const FILE = '/home/ada/diary/a';

function touchedBy(args: object) {
  const places = new Places('/home/ada/shop', '/home/ada');
  touchArguments('mcp__office__convert', args, places);
  return places.touched;
}

it.each([
  { pdf: FILE },
  { audio: '~/diary/a' },
  { options: { inputs: [FILE] } },
  { sql: `select * from '${FILE}'` },
  { skill: 'pdf', args: `summarise ${FILE} briefly` },
])('finds the file in %j', (args) => {
  expect(touchedBy(args)).toEqual([FILE]);
});

it.each([
  { old_string: '/api/users', new_string: '/api/people' },
  { pattern: '/api/users' },
  { content: '/node_modules' },
  { model: 'maker/small' },
])('finds no file in %j', (args) => {
  expect(touchedBy(args)).toEqual([]);
});
