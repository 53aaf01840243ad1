import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { API_PAGE, apiPage } from './api';

it(`finds ${API_PAGE} as "npm run docs" would write it`, () => {
  const page = readFileSync(join(__dirname, '../..', API_PAGE), 'utf8');
  expect(page).toBe(apiPage(page));
});
