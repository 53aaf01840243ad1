import { homedir } from 'node:os';
import { isAbsolute, sep } from 'node:path';
import { resolveTyped, sinkTarget } from '../arguments/paths';
import { wrongUsage } from '../failures';
import { ownServerUrl } from '../home/home';
import type { Context } from '../context';

/** Parses a directory for the Weir that the command talks to. Another Weir's rows have their senders' paths. */
export function serverDirectory(context: Context): (typed: string) => string {
  return (typed) => {
    const path = resolveTyped(typed);
    if (!isAnotherWeir(context)) return path;
    refuseTilde(typed, `Write the whole path as its rows have it, such as /home/NAME${afterTilde(typed)}`);
    // The shell expands a "~" that is not quoted.
    const isInOwnHome = (path + sep).startsWith(homedir() + sep);
    if (isInOwnHome || (path !== typed && !isAbsolute(typed))) {
      context.output.note(
        `${path} is a path of your own, on this machine. The Weir at WEIR_URL takes it as written, for nobody else's home.`,
      );
    }
    return path;
  };
}

export function serverSinkTarget(context: Context, typed: string): string {
  if (isAnotherWeir(context))
    refuseTilde(typed, 'Write a whole path on that server, or one relative to its export root');
  return sinkTarget(typed, context.remoteUrl !== undefined);
}

function refuseTilde(typed: string, advice: string): void {
  if (!typed.startsWith('~')) return;
  throw wrongUsage(`WEIR_URL names another Weir, which cannot tell whose home "${typed}" is in. ${advice}.`);
}

function afterTilde(typed: string): string {
  return typed.replace(/^~[^\\/]*/, '');
}

/** A loopback address alone proves nothing, as it may be a tunnel to a cluster. */
function isAnotherWeir({ remoteUrl }: Context): boolean {
  if (remoteUrl === undefined) return false;
  const own = ownServerUrl();
  return own === undefined || !URL.canParse(remoteUrl) || addressOf(remoteUrl) !== addressOf(own);
}

function addressOf(url: string): string {
  return new URL(url).host.replace(/^(localhost|0\.0\.0\.0|\[::1?\])(?=:|$)/, '127.0.0.1');
}
