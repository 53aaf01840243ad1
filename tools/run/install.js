const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { root } = require('./paths');
const { runStep } = require('./step');

/** @typedef {Record<string, { version?: string, optional?: boolean, dev?: boolean }>} Packages */

const OWN_INSTALL = 'WEIR_INSTALLING_IN';

/** An npm that runs `prepare` hands its settings down, such as those of `install --global` or `pack --dry-run`. */
const OWN_SETTINGS = [
  '--global=false',
  '--location=project',
  '--dry-run=false',
  '--package-lock',
  '--include=dev',
  '--include=optional',
  '--loglevel=error',
];

/** @type {(lockFile: string) => Packages} */
function packagesIn(lockFile) {
  return existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, 'utf8')).packages : {};
}

/**
 * Compares the lock file with npm's own record of `node_modules`, which it writes last.
 * @type {(directory: string) => boolean}
 */
function isInstalled(directory) {
  const installed = packagesIn(join(directory, 'node_modules/.package-lock.json'));
  return Object.entries(packagesIn(join(directory, 'package-lock.json'))).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}

/**
 * On Windows `npm` is a batch file, which Node starts only through a shell.
 * @type {() => string[]}
 */
function npm() {
  return process.platform === 'win32' ? [process.env.ComSpec ?? 'cmd.exe', '/d', '/c', 'npm'] : ['npm'];
}

/** @type {() => void} */
function ensureInstalled() {
  if (isInstalled(root)) return;
  // `npm ci` would first empty node_modules, under whatever is running from it.
  const action = existsSync(join(root, 'node_modules')) ? ['install', '--no-save'] : ['ci'];
  runStep('Installing packages', [...npm(), ...action, ...OWN_SETTINGS], { [OWN_INSTALL]: root });
}

/**
 * Whether this process is a script of the install above.
 * @type {() => boolean}
 */
function isInstalling() {
  return process.env[OWN_INSTALL] === root;
}

module.exports = { ensureInstalled, isInstalled, isInstalling, packagesIn };
