import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { baseFiles } from '../k8s/base';
import { API_PAGE, apiPage } from './api';
import { CLI_PAGE, cliPage } from './cli';
import { dataControlsPage, PAGE } from './data-controls';

// npm names the repository's package.json, whichever directory the command was typed in.
const root = dirname(process.env.npm_package_json ?? '.');
const pages = [
  [PAGE, dataControlsPage()],
  [CLI_PAGE, cliPage(readFileSync(join(root, CLI_PAGE), 'utf8'))],
  [API_PAGE, apiPage(readFileSync(join(root, API_PAGE), 'utf8'))],
] as const;

for (const [path, text] of [...pages, ...baseFiles()]) {
  writeFileSync(join(root, path), text);
  console.log(`Wrote ${path}`);
}
