const { readFileSync } = require('node:fs');
const { dirname, join, relative, sep } = require('node:path');
const swc = require('@swc/core');
const esbuild = require('esbuild');
const { root } = require('../run/paths');
const { emit, stateOf } = require('../run/stamp');

/**
 * @typedef {object} Bundle
 * @property {string} entry
 * @property {string} outfile
 * @property {string} server What `@weir/server` is required as.
 * @property {boolean} [sourceDirname] Whether `__dirname` is the source file's folder, not the bundle's.
 * @property {import('esbuild').BuildOptions} options
 */

const SWC_OPTIONS = JSON.parse(readFileSync(join(root, '.swcrc'), 'utf8'));

/**
 * Writes one CommonJS bundle, and notes in `stamp` every source file that went into it.
 * Returns the files whose code it holds, libraries included.
 * @type {(bundle: Bundle, stamp: import('../run/stamp').Stamp) => Promise<string[]>}
 */
async function bundle({ entry, outfile, server, sourceDirname, options }, stamp) {
  /** @type {import('esbuild').Plugin} */
  const plugin = {
    name: 'weir',
    setup(build) {
      build.onResolve({ filter: /^@weir\/server$/ }, () => ({ path: server, external: true }));
      build.onLoad({ filter: /\.(ts|js|json)$/ }, async ({ path }) => {
        if (relative(root, path).split(sep).includes('node_modules')) return undefined;
        stamp[path] = stateOf(path);
        if (path.endsWith('.json')) return undefined;
        // esbuild alone emits no decorator metadata, which NestJS injects by.
        const { code } = await swc.transformFile(path, { ...SWC_OPTIONS, swcrc: false });
        const folder = sourceDirname ? `\nvar __dirname = ${JSON.stringify(dirname(path))};` : '';
        return {
          contents: code.replace(/^#!.*|^/, (shebang) => `${shebang && '//'}${folder}\n`),
          loader: 'js',
        };
      });
    },
  };
  const { outputFiles = [], metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: [entry],
    outfile,
    tsconfig: join(root, 'tsconfig.base.json'),
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20.19',
    // An `import()` of another file becomes a lazy `require`, which skips the ES module loader.
    supported: { 'dynamic-import': false },
    write: false,
    metafile: true,
    logLevel: 'error',
    ...options,
    plugins: [...(options.plugins ?? []), plugin],
  });
  for (const { path, contents, text } of outputFiles) {
    emit(stamp, path, contents, text.startsWith('#!') ? 0o755 : 0o644);
  }
  return Object.values(metafile?.outputs ?? {}).flatMap(({ inputs }) => Object.keys(inputs));
}

module.exports = { bundle };
