// Loaded into the built product with --require. Lists the files that it reads from, to tell which are in use.
const fs = require('node:fs');

const { openSync, readSync } = fs;
const paths = new Map();
const read = new Set();
fs.openSync = (path, ...rest) => {
  const file = openSync(path, ...rest);
  paths.set(file, String(path));
  return file;
};
fs.readSync = (file, ...rest) => (read.add(paths.get(file)), readSync(file, ...rest));
process.on('exit', () => fs.appendFileSync(process.env.WEIR_TEST_READS_FILE, `${[...read].join('\n')}\n`));
