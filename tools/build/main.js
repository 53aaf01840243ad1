const { readdirSync } = require('node:fs');
const { join } = require('node:path');
const { declarations } = require('../../libs/client/build');
const { PRODUCT, toolPath } = require('../run/build');
const { dist, root } = require('../run/paths');
const { emit, saveStamp, stateOf } = require('../run/stamp');
const { bundle } = require('./bundle');
const { loadWithCodeCache } = require('./code-cache');
const { buildConsole } = require('./console');
const { noticesFor } = require('./notices');
const { withoutReaders } = require('./without-readers');

/** @typedef {import('../run/stamp').Stamp} Stamp */

/** These load WebAssembly or native code from their own folders, and are the package's only `dependencies`. */
const UNBUNDLED = ['@electric-sql/pglite', 'fs-native-extensions', '@parcel/watcher'];

/** NestJS and pg name these for features that Weir does not use. */
const NOT_INSTALLED = [
  '@fastify/static',
  '@fastify/view',
  '@grpc/*',
  '@nestjs/platform-express',
  '@nestjs/websockets',
  'amqp-connection-manager',
  'amqplib',
  'class-transformer',
  'class-validator',
  'ioredis',
  'mqtt',
  'nats',
  'pg-native',
];

/** Names stay, for stack traces. `keepNames` would keep them by relabelling every closure as it is made. */
const MINIFY = { minifyWhitespace: true, minifySyntax: true, lineLimit: 200 };

/**
 * The parts of `dist`, built side by side. Each notes in `stamp` what it read and wrote, so that a change
 * builds again, and returns the files that it bundled, so that their licences are packed.
 * @type {((stamp: Stamp) => Promise<string[]>)[]}
 */
const STEPS = [
  program('apps/cli/src/main.ts', 'weir.js', {
    banner: { js: '#!/usr/bin/env node' },
    plugins: [withoutReaders],
  }),
  program('apps/server/src/index.ts', 'server-bundle.js'),
  program('tools/build/server-loader.js', 'server.js'),
  program('services/capture/src/intake/files/import-worker.ts', 'import-worker.js'),
  program('libs/client/src/index.ts', 'client/index.js', { minifyWhitespace: false, minifySyntax: false }),
  clientTypes,
  buildConsole,
];

/** @type {(stamp: Stamp) => Promise<void>} */
async function buildProduct(stamp) {
  const bundled = await Promise.all(STEPS.map((step) => step(stamp)));
  emit(stamp, join(dist, 'THIRD-PARTY-NOTICES.txt'), noticesFor(bundled.flat()));
  const server = join(dist, 'server-bundle.js');
  const loaded = loadWithCodeCache(server, []);
  // First, because opening a database changes V8's flags, and a cache fits only the flags that it was made under.
  emit(stamp, `${server}.cache`, loaded.makeCache());
  const { databaseTemplates } = /** @type {typeof import('@weir/server')} */ (loaded.exports);
  for await (const [path, content] of databaseTemplates()) emit(stamp, path, content);
}

/** @type {(entry: string, name: string, options?: import('esbuild').BuildOptions) => (stamp: Stamp) => Promise<string[]>} */
function program(entry, name, more) {
  const options = { external: [...UNBUNDLED, ...NOT_INSTALLED], ...MINIFY, ...more };
  return (stamp) => bundle({ entry, outfile: join(dist, name), server: './server.js', options }, stamp);
}

/** @type {(stamp: Stamp) => Promise<string[]>} */
async function clientTypes(stamp) {
  for (const [name, text] of await declarations()) emit(stamp, join(dist, 'client', name), text);
  return [];
}

/** @type {(entry: string, stamp: Stamp) => Promise<string[]>} */
function buildTool(entry, stamp) {
  const server = join(dist, 'server.js');
  return bundle(
    { entry, outfile: toolPath(entry), server, sourceDirname: true, options: { packages: 'external' } },
    stamp,
  );
}

/** @type {(target: string) => Promise<void>} */
async function main(target) {
  const recipe = [
    ...['package-lock.json', 'tsconfig.base.json', '.swcrc'].map((name) => join(root, name)),
    ...readdirSync(__dirname).map((name) => join(__dirname, name)),
  ];
  const stamp = Object.fromEntries(recipe.map((path) => [path, stateOf(path)]));
  await (target === PRODUCT ? buildProduct(stamp) : buildTool(target, stamp));
  saveStamp(target, stamp);
  // Loading the server for its cache may have left a timer running.
  process.exit();
}

main(process.argv[2] ?? PRODUCT).catch((error) => {
  // esbuild has printed its own errors, with their source lines.
  if (!error.errors) console.error(error);
  process.exitCode = 1;
});
