import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MARKER_NAME, readMarker } from '../../services/policy/src/resolver/disk/marker-file';
import { mangled } from './damage.fixture';
import { fuzz, scratchFolder } from './fuzz.fixture';

const FOLDER = scratchFolder();
const READ_BYTES = 64 * 1024;
const FILLERS = [' ', '\t', '\n', '\r\n', '\r', '\u00a0', '# local-only\n', '#é ignore\r', '#\n'];
const WORDS = ['local-only', 'local-only', 'LOCAL-Only', 'ignore', 'Ignore', ''];
const OTHER_WORDS = [
  'full',
  'local',
  'local_only',
  'local‐only',
  'local-only-x',
  '"local-only"',
  'local-only\0',
  '*.md',
];
const ENCODINGS = [
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(`\uFEFF${text}`),
  (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
];

function read(content: Buffer) {
  writeFileSync(join(FOLDER, MARKER_NAME), content);
  return readMarker(FOLDER);
}

/** The first word of a marker's text, found line by line. */
const firstWord = (text: string) =>
  text
    .split(/[\r\n]/)
    .flatMap((line) => line.split('#')[0].split(/\s/))
    .find(Boolean);

fuzz('gives the class of the first word, and ignore with a warning for any other', 400, (random, show) => {
  const filler = () => Array.from({ length: random.below(4) }, () => random.pick(FILLERS)).join('');
  const word = random.pick(random.pick([WORDS, OTHER_WORDS]));
  const encode = random.pick(ENCODINGS);
  // Now and then the word lies about where the reading stops.
  const padding = random.chance(0.1) ? ' '.repeat(READ_BYTES / random.pick([1, 2]) - random.below(40)) : '';
  const start = padding + filler() + word;
  const content = encode(start + (word && random.pick(['', '#why', '\nfull', ' local-only'])) + filler());
  show(content);
  const marker = read(content);
  const isSeenWhole =
    content.length < READ_BYTES || (word !== '' && encode(`${start} `).length <= READ_BYTES);
  if (isSeenWhole && WORDS.includes(word))
    assert.deepEqual(marker, { class: word.toLowerCase() || 'ignore' });
  else assert(marker.class === 'ignore' && marker.note.includes(FOLDER));
});

fuzz('counts a damaged marker as ignore, unless its first word is still local-only', 400, (random, show) => {
  const content = mangled(random, random.pick(ENCODINGS)(`# not local-only\n${random.pick(WORDS)} # why\n`));
  show(content);
  const label = { fffe: 'utf-16le', feff: 'utf-16be' }[content.toString('hex', 0, 2)];
  const word = firstWord(new TextDecoder(label).decode(content, { stream: label !== undefined }));
  assert.equal(read(content).class, word?.toLowerCase() === 'local-only' ? 'local-only' : 'ignore');
});
