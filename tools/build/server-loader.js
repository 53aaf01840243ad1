// Becomes dist/server.js.
const { accessSync, constants, mkdirSync, statSync } = require('node:fs');
const { homedir } = require('node:os');
const { join } = require('node:path');
const { default: envPaths } = require('env-paths');
const { writeWhole } = require('../run/write-whole');
const { loadWithCodeCache } = require('./code-cache');

const bundle = join(__dirname, 'server-bundle.js');
// The build's cache fits only its own Node.js, so it is not packed, and an installed package may be read-only.
const folder = envPaths('weir', { suffix: '' }).cache;
const usersCache = join(folder, `server-node${parseInt(process.versions.node)}.cache`);

const { exports: server, wasCached, makeCache } = loadWithCodeCache(bundle, [`${bundle}.cache`, usersCache]);
if (!wasCached) keepCache();

/** @type {() => void} */
function keepCache() {
  try {
    // Under `sudo`, this would leave root's folders in the user's home. On Windows every file's owner is 0.
    if (statSync(homedir()).uid !== (process.getuid?.() ?? 0)) return;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    writeWhole(usersCache, makeCache(), 0o600);
  } catch {
    // With nowhere to write, the next start compiles the server again.
  }
}

module.exports = server;
