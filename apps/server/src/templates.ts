import { existsSync, readFileSync } from 'node:fs';
import { makeTemplate, templatePath } from '@weir/shared/platform/pglite';
import { Closers } from './closers';
import { openDataDirectory } from './databases';

/** The files that the build writes, so that a first start runs neither initdb nor a migration. */
export async function* databaseTemplates(): AsyncGenerator<[path: string, content: Buffer]> {
  const empty = templatePath('empty');
  yield [empty, existsSync(empty) ? readFileSync(empty) : await makeTemplate()];
  yield [templatePath('migrated'), await makeTemplate(migrateEmpty)];
}

async function migrateEmpty(dataDir: string): Promise<void> {
  const closers = new Closers();
  const connection = await openDataDirectory(dataDir, 'empty', closers);
  await connection.migrate().finally(() => closers.close());
}
