import { redact } from '../../rows/redaction/redact';
import { WrittenNames } from './written-names';

const [first, second] = ['0123456789abcdef', 'fedcba9876543210'].map((half) => `sk-${half.repeat(2)}`);
const marked = `touched:/home/ada/${redact(first)}`;

function restored(names: WrittenNames, text?: string) {
  const scope = { cwd: null, paths: [marked] };
  const json = JSON.stringify({ text });
  names.restore(scope, text && { original: Buffer.from(json), redacted: Buffer.from(redact(json)) });
  return scope.paths;
}

it.each([`/home/ada/${first}: Dear`, `a\n${first}/a.md`, `(in /home/ada/${first})`])(
  'traces the name in %j',
  (text) => {
    expect(restored(new WrittenNames(), text)).toEqual([`touched:/home/ada/${first}`]);
  },
);

it('keeps a side file’s marker, which may stand for another name than the one it knows', () => {
  const names = new WrittenNames();
  restored(names, `/home/ada/${first}`);
  names.noteRedacted(redact(`/home/ada/${second}/a.md: Dear`));
  expect(restored(names)).toContain(marked);
  expect(restored(names)).not.toContain(marked);
});
