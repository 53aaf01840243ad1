import { homedir } from 'node:os';
import { dirname, isAbsolute, sep } from 'node:path';
import { CLIENT_SOURCES } from '@weir/agents/all-clients';
import type { RuleTarget } from '@weir/shared/contracts/api';
import type { PrivacyClass } from '@weir/shared/contracts/privacy';
import { realPath } from '../arguments/paths';
import type { Context } from '../context';

const OWN_SOURCES = [...CLIENT_SOURCES, 'agentenv'];
/** What `weir rows` shows of a session on a terminal. */
const START_OF_UUID = /^[\da-f]{8}$/i;

/** Any rule is stored, so one with a slip in it would otherwise look as if it protected something. */
export async function doubtsAbout(
  context: Context,
  { kind, target }: RuleTarget,
  name: PrivacyClass,
): Promise<string[]> {
  if (kind === 'directory')
    return [...spellingDoubts(context, target), ...(await overruled(context, target, name))];
  if (name === 'full') return [`A ${kind} rule can only tighten, so "full" opens nothing that is private.`];
  if (kind === 'source' && !OWN_SOURCES.includes(target)) {
    return [
      `It covers only a sender that calls itself "${target}". Weir's own are ${OWN_SOURCES.join(', ')}.`,
    ];
  }
  if (kind === 'session' && START_OF_UUID.test(target)) {
    return [
      'This looks like the start of an id, and a rule needs all of it. "weir rows --json" shows whole ids.',
    ];
  }
  return [];
}

function spellingDoubts({ remoteUrl }: Context, dir: string): string[] {
  if (!remoteUrl && realPath(dir)) return [];
  if (/[*?]/.test(dir)) return ['Rules take no wildcards. Name a directory: its rule covers all beneath it.'];
  // Outside the home, a path whose parent is missing too is more likely another machine's than a slip.
  const isMeantHere =
    !remoteUrl && isAbsolute(dir) && (dir.startsWith(homedir() + sep) || realPath(dirname(dir)));
  return isMeantHere ? [`${dir} does not exist here. Check its spelling.`] : [];
}

async function overruled({ api }: Context, dir: string, name: PrivacyClass): Promise<string[]> {
  if (name === 'ignore') return [];
  // The rule is stored by now, and a failure here must not suggest otherwise.
  const actual = await api.call('explainDirectory', { dir }).catch(() => undefined);
  if (!actual?.class || actual.class === name) return [];
  return [
    `${dir} is still ${actual.class}, because something stricter covers it. See "weir policy explain".`,
  ];
}
