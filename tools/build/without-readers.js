// The command and the console use the list of clients, but read no transcript. A bundler cannot drop one member of
// an object, so their builds replace each client's reader, whose parsers are large and need Node.

/** What stands in for `libs/agents/src/CLIENT/reader`. */
const NO_READER = 'export const reader = undefined;';

/** @type {(name: string, importer?: string) => boolean} */
function isClientReader(name, importer = '') {
  return name === './reader' && /[\\/]agents[\\/]src[\\/][^\\/]+[\\/]index\.ts$/.test(importer);
}

/** @type {import('esbuild').Plugin} */
const withoutReaders = {
  name: 'without-readers',
  setup(build) {
    build.onResolve({ filter: /^\.\/reader$/ }, ({ path, importer }) =>
      isClientReader(path, importer) ? { path, namespace: 'no-reader' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'no-reader' }, () => ({ contents: NO_READER }));
  },
};

module.exports = { isClientReader, NO_READER, withoutReaders };
