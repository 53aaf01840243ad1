const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');

const readJson = (name) => JSON.parse(readFileSync(join(__dirname, name), 'utf8'));
const aliases = Object.entries(readJson('tsconfig.base.json').compilerOptions.paths);

module.exports = {
  roots: ['apps', 'bench', 'libs', 'services', 'test', 'tools']
    .map((folder) => join(__dirname, folder))
    .filter((folder) => existsSync(folder)),
  testMatch: ['**/*.spec.ts'],
  testEnvironment: '<rootDir>/tools/test/environment.js',
  transform: { '\\.ts$|(hyparquet|fast-string|env-paths).*\\.js$': ['@swc/jest', readJson('.swcrc')] },
  // These libraries come only as ES modules.
  transformIgnorePatterns: ['/node_modules/(?!hyparquet|fast-string|env-paths)'],
  moduleNameMapper: Object.fromEntries(
    aliases.map(([alias, [path]]) => [
      `^${alias.replace('*', '(.*)')}$`,
      join(__dirname, path.replace('*', '$1')),
    ]),
  ),
  cacheDirectory: '<rootDir>/.cache/jest',
  // The specs spend much of their time waiting for servers, so two cores keep four workers busy.
  maxWorkers: 4,
  testSequencer: '<rootDir>/tools/test/sequencer.js',
  // WebAssembly memory is slow to come back, so a worker that has grown is replaced.
  workerIdleMemoryLimit: '1GB',
  // This only ends a hang: no test may depend on how fast the machine is.
  testTimeout: 180_000,
};
