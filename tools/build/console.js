const { readdirSync, rmSync } = require('node:fs');
const { isAbsolute, join } = require('node:path');
const { dist, root } = require('../run/paths');
const { emit, freshStamp, saveStamp, stateOf } = require('../run/stamp');
const { isClientReader, NO_READER } = require('./without-readers');

const SOURCE = join(root, 'apps/console');
const OUTPUT = join(dist, 'console');
const NO_READER_ID = '\0no-reader';

/** @typedef {import('../run/stamp').Stamp} Stamp */

/**
 * It has a stamp of its own, so that a change to the server does not build it again.
 * @type {(stamp: Stamp) => Promise<string[]>}
 */
async function buildConsole(stamp) {
  const own = freshStamp('console') ?? (await buildPage());
  Object.assign(stamp, own);
  return Object.keys(own);
}

/** @type {() => Promise<Stamp>} */
async function buildPage() {
  /** @type {Stamp} */
  const stamp = {};
  for (const path of [__filename, join(root, 'package-lock.json'), join(SOURCE, 'tsconfig.json')])
    stamp[path] = stateOf(path);
  // Style sheets that others import are not modules.
  for (const path of filesUnder(SOURCE).filter((each) => each.endsWith('.css'))) stamp[path] = stateOf(path);
  // Under another NODE_ENV, such as a test's, React would be built for development.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  const { output } = /** @type {import('vite').Rolldown.RolldownOutput} */ (
    await build({
      root: SOURCE,
      base: './',
      configFile: false,
      envDir: false,
      logLevel: 'error',
      resolve: {
        alias: [
          { find: /^@weir\/shared\/(.*)/, replacement: join(root, 'libs/shared/src/$1/index.ts') },
          { find: /^@weir\/agents\/(.*)/, replacement: join(root, 'libs/agents/src/$1.ts') },
        ],
      },
      // The content security policy allows nothing inline.
      build: { write: false, assetsInlineLimit: 0, modulePreload: false, reportCompressedSize: false },
      plugins: [
        {
          name: 'weir',
          enforce: 'pre',
          resolveId(name, importer) {
            if (/^(zod|node:)/.test(name))
              this.error(`${importer} brings ${name} into the console. Import only its types.`);
            return isClientReader(name, importer) ? NO_READER_ID : undefined;
          },
          load(path) {
            if (isAbsolute(path)) stamp[path] = stateOf(path);
            return path === NO_READER_ID ? NO_READER : undefined;
          },
        },
      ],
    })
  );
  for (const file of output)
    emit(stamp, join(OUTPUT, file.fileName), file.type === 'chunk' ? file.code : file.source);
  // An asset is named by its content, so those of earlier builds would pile up.
  for (const path of filesUnder(OUTPUT))
    if (!stamp[path] && !path.endsWith('.tmp')) rmSync(path, { force: true });
  saveStamp('console', stamp);
  return stamp;
}

/** @type {(folder: string) => string[]} */
function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

module.exports = { buildConsole };
