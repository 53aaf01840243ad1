import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/** An opener that has not failed by then is taken to be the browser itself. */
const FAILS_WITHIN_MS = 3000;

function opener({
  BROWSER,
  SSH_CONNECTION,
  DISPLAY,
  WAYLAND_DISPLAY,
  WSL_DISTRO_NAME,
}: NodeJS.ProcessEnv): string[] | undefined {
  if (BROWSER) return [BROWSER];
  if (SSH_CONNECTION) return undefined;
  if (process.platform === 'darwin') return ['open'];
  // Not `start`, for which cmd.exe would read the link as a command line.
  if (process.platform === 'win32') return ['rundll32', 'url.dll,FileProtocolHandler'];
  if (WSL_DISTRO_NAME) return ['wslview'];
  // With no display, xdg-open would start a text browser where nobody sees it.
  return DISPLAY || WAYLAND_DISPLAY ? ['xdg-open'] : undefined;
}

/** Whether a browser took the link. */
export async function openBrowser(link: string): Promise<boolean> {
  const [program, ...args] = opener(process.env) ?? [];
  if (!program) return false;
  // The browser outlives this command, and has no use for its tokens and keys.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('WEIR_')));
  const child = spawn(program, [...args, link], { env, stdio: 'ignore', detached: true });
  const exited = once(child, 'exit').then(
    ([status]) => status === 0,
    () => false,
  );
  const hasOpened = await Promise.race([exited, sleep(FAILS_WITHIN_MS, true, { ref: false })]);
  child.unref();
  return hasOpened;
}
