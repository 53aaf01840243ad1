import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cache, root } from '../run/paths';

/** The last Weir that stored rows with no timeline. */
const COMMIT = 'b39fcf6';
const FOLDER = join(cache, `released-${COMMIT}`);
const BUILT = join(FOLDER, 'built');

export function canBuildReleased(): boolean {
  return existsSync(BUILT) || spawnSync('git', ['cat-file', '-e', COMMIT], { cwd: root }).status === 0;
}

/** Builds it once, from this repository's history and with today's libraries. Gives its command. */
export function buildReleased(): string {
  if (!existsSync(BUILT)) {
    console.error('Building the released Weir…');
    rmSync(FOLDER, { recursive: true, force: true });
    mkdirSync(FOLDER, { recursive: true });
    const input = execFileSync('git', ['archive', COMMIT], { cwd: root, maxBuffer: Infinity });
    execFileSync('tar', ['-x'], { cwd: FOLDER, input });
    symlinkSync(join(root, 'node_modules'), join(FOLDER, 'node_modules'));
    execFileSync(process.execPath, ['tools/build/main.js'], { cwd: FOLDER });
    writeFileSync(BUILT, '');
  }
  return join(FOLDER, 'dist/weir.js');
}
