import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DOCS, read, ROOT } from './pages.fixture';

const PAGES = ['README.md', 'CHANGELOG.md', ...DOCS];
const SOURCE_FOLDERS = ['apps', 'bench', 'deploy', 'libs', 'services', 'test', 'tools'];

/** A path from the repository's root, as prose spells it. One with a placeholder counts as far as that. */
const REPOSITORY_PATH = new RegExp(
  `(?<![\\w./-])(?:${[...SOURCE_FOLDERS, 'docs', 'examples'].join('|')})/(?:[\\w./-]*\\w)?`,
  'g',
);
const PAGE_PATH = /\bdocs\/(?:(?:guides|reference|internals)\/)?[a-z-]+\.(?:md|png)\b(?:#[\w-]+)?/g;

const prose = (page: string) => read(page).replace(/^```.*?^```/gms, '');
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

function filesIn(folder: string): string[] {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (!entry.isDirectory()) return path;
    return entry.name === 'node_modules' ? [] : filesIn(path);
  });
}

/** Each of the paths from the root that `pattern` finds in `files`, with its file. */
const namedIn = (files: string[], pattern: RegExp) =>
  files.flatMap((file) => (read(file).match(pattern) ?? []).map((path) => ({ file, path })));

it('links only to files and headings that exist', () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(page).flatMap((link) => (leadsSomewhere(page, link) ? [] : `${page}: ${link}`)),
  );
  expect(broken).toEqual([]);
});

it('names only files and folders of the repository that exist', () => {
  const named = namedIn(PAGES, REPOSITORY_PATH);

  expect(named.filter(({ path }) => !existsSync(join(ROOT, path)))).toEqual([]);
  expect(named).toContainEqual({ file: 'docs/internals/architecture.md', path: 'services/capture' });
});

it('finds every page that the source, a message or a manifest names', () => {
  const named = namedIn(['compose.yaml', 'Dockerfile', ...SOURCE_FOLDERS.flatMap(filesIn)], PAGE_PATH);

  expect(named.filter(({ path }) => !leadsSomewhere('README.md', path))).toEqual([]);
  expect(named.map(({ file }) => file)).toContain('compose.yaml');
});

it('lists every page in the README', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(DOCS));
});
