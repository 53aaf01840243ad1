const { cpSync, existsSync, mkdirSync, realpathSync, unlinkSync } = require('node:fs');
const { basename, join } = require('node:path');
const { packagesIn } = require('./install');
const { root } = require('./paths');

/**
 * For `npm install --global GIT_URL`, npm runs a second npm in its temporary clone and forgets to drop
 * `--global`. That one replaces the package's folder, dependencies and all, with a link to the clone, so the
 * install reports success and leaves nothing. This puts the folder back before the first npm unpacks into it.
 * @type {() => void}
 */
function mendGlobalGitInstall() {
  const { npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: isSecondNpm } = process.env;
  if (!prefix || isSecondNpm || !basename(root).startsWith('git-clone')) return;
  const folder = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/weir');
  if (!existsSync(folder) || realpathSync(folder) !== root) return;

  unlinkSync(folder);
  mkdirSync(folder);
  for (const [path, { dev }] of Object.entries(packagesIn(join(root, 'package-lock.json')))) {
    if (path === '' || dev || !existsSync(join(root, path))) continue;
    cpSync(join(root, path), join(folder, path), { recursive: true });
  }
}

module.exports = { mendGlobalGitInstall };
