import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Receipt } from '@weir/shared/contracts/api';
import { messageOf } from '@weir/shared/contracts/problems';

const ROOT = join(__dirname, '../..');
const PRIVATE_DIRECTORY = '/home/ada/diary';

/** Runs the built command in a home of its own, whatever Weir the user's environment points to. */
function weir(scratch: string, args: string[]): string {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('WEIR_'));
  const { status, stdout, error } = spawnSync(process.execPath, [join(ROOT, 'dist/weir.js'), ...args], {
    cwd: ROOT,
    env: { ...Object.fromEntries(inherited), WEIR_HOME: join(scratch, 'home') },
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
  });
  if (status !== 0) throw error ?? new Error(`"weir ${args.join(' ')}" did not succeed.`);
  return stdout;
}

function demonstrate(scratch: string): void {
  const show = (remark: string, ...args: string[]): string => {
    console.log(`\n# ${remark}\n$ weir ${args.join(' ')}`);
    return weir(scratch, args);
  };
  const step = (remark: string, ...args: string[]): void => console.log(show(remark, ...args).trimEnd());

  console.log(
    "Weir on the transcripts in examples/, in a throwaway home. Ada's shop is work, and her diary is not.",
  );
  step('Mark the diary as private.', 'policy', 'set', PRIVATE_DIRECTORY, 'local-only');
  step('Name a place to deliver to.', 'sink', 'add', 'archive', join(scratch, 'archive'));
  step('Record the transcripts. Secrets are redacted on the way in.', 'import', 'examples');
  step('See what would ship, what is withheld, and why.', 'sink', 'preview', 'archive');
  step('Ship it. A sync imports whatever is new, then exports.', 'sync', 'examples');
  const receipts = JSON.parse(
    show('Every delivery leaves a receipt.', 'receipts', 'list', '--json'),
  ) as Receipt[];
  console.log(JSON.stringify(receipts, null, 2));
  step('Read the delivered files back, and check them against the receipts.', 'receipts', 'verify');
}

const scratch = mkdtempSync(join(tmpdir(), 'weir-demo-'));
// Ctrl-C ends the command that is running, and so the demonstration, which then cleans up.
process.on('SIGINT', () => undefined);
try {
  demonstrate(scratch);
  console.log(`
The throwaway home and its archive are deleted. For your own Claude Code and Codex transcripts:

  npm start -- policy set ~/some/private/folder local-only
  npm start -- sync --to ~/agent-archive`);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
