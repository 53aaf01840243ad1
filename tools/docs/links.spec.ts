import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = join(__dirname, '../..');
const docs = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const prose = (page: string) => readFileSync(join(ROOT, page), 'utf8').replace(/^```.*?^```/gms, '');
const linksOf = (page: string) => [...prose(page).matchAll(/\]\((?!\w+:)([^)]+)\)/g)].map(([, link]) => link);
const anchorsOf = (page: string) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsSomewhere(page: string, link: string) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

it('links only to files and headings that exist', () => {
  const broken = ['README.md', 'CHANGELOG.md', ...docs].flatMap((page) =>
    linksOf(page).flatMap((link) => (leadsSomewhere(page, link) ? [] : `${page}: ${link}`)),
  );
  expect(broken).toEqual([]);
});

it('lists every page in the README', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(docs));
});
