import type { SinkFailure, SinkInfo } from '@weir/shared/contracts/api';
import { codeOf } from '@weir/shared/contracts/problems';
import { isSameTarget, leavesTheMachine } from '../arguments/paths';
import { Refusal } from '../failures';
import type { Context } from '../context';
import { seekConsent } from './sink-consent';
import type { DeliveryOptions } from './sink-options';
import type { SyncTarget } from './transfer';
import { unrecordedHistory } from './unrecorded-history';

const NAME_LENGTH = 56;
const NAMING_ATTEMPTS = 50;

export interface TargetOptions extends DeliveryOptions {
  to?: string;
  flush?: number;
}

type Setup = DeliveryOptions & { target: string; flushSeconds?: number };

/**
 * Finds the sink that has the target, or adds one, and runs `importing`. A wrong option is told before the
 * import, and consent is sought after it, when the preview has rows to show.
 */
export async function destinationOf(
  context: Context,
  { to, ...options }: TargetOptions,
  importing?: () => Promise<unknown>,
): Promise<SyncTarget> {
  const found = to === undefined ? undefined : await findOrAdd(context, to, options);
  await importing?.();
  if (!found || 'failure' in found) return { ...found };
  // A sync of named paths leaves out the agents' own folders, which a later one may send to this sink.
  const history = found.awaitsConsent && (await unrecordedHistory(context));
  return { sink: (await seekConsent(context, found, history)).name };
}

async function findOrAdd(
  { api, output }: Context,
  target: string,
  { flush: flushSeconds, format, credential, endpoint, region }: TargetOptions,
): Promise<SinkInfo | { failure: SinkFailure }> {
  const setup = { target, flushSeconds, format, credential, endpoint, region };
  for (let attempt = 1; ; attempt++) {
    const sinks = await api.call('listSinks', {});
    const known = sinkFor(sinks, setup);
    if (known) {
      for (const kept of settingsKept(known, setup))
        output.note(`Sink ${known.name} exists already, and keeps its ${kept}.`);
      return known;
    }
    const name = sinkNameFor(
      target,
      sinks.map((sink) => sink.name),
    );
    try {
      const added = await api.call('addSink', {
        name,
        ...setup,
        awaitsConsent: leavesTheMachine(target) || undefined,
      });
      output.say([`Added sink ${added.name}, which delivers to ${added.target}.`]);
      return added;
    } catch (error) {
      if (!(error instanceof Refusal) || ['invalid-request', 'invalid-option'].includes(error.code))
        throw error;
      // Another command may have taken the name since it was listed.
      if (codeOf(error) === 'sink-exists' && attempt < NAMING_ATTEMPTS) continue;
      return { failure: { sink: name, code: error.code, reason: error.message } };
    }
  }
}

/** Another format or store is another sink. An option that is left out matches any. */
export function sinkFor(sinks: SinkInfo[], { target, format, endpoint }: Setup): SinkInfo | undefined {
  return sinks.find(
    (sink) =>
      isSameTarget(sink.target, target) &&
      sink.format === (format ?? sink.format) &&
      (endpoint === undefined || (sink.endpoint !== undefined && isSameTarget(sink.endpoint, endpoint))),
  );
}

function settingsKept(sink: SinkInfo, asked: Setup): string[] {
  const kept = {
    flushSeconds: `flush time of ${sink.flushSeconds}s`,
    credential: `credential (${sink.credential ?? 'none'})`,
    region: `region (${sink.region ?? 'none'})`,
  };
  return (Object.keys(kept) as (keyof typeof kept)[])
    .filter((setting) => asked[setting] !== undefined && asked[setting] !== sink[setting])
    .map((setting) => kept[setting]);
}

/** A web address's host or any other target's last segment, made a valid name that is not taken. */
export function sinkNameFor(target: string, taken: string[]): string {
  const host = /^(?:weir\+)?https?:\/\/(?:[^/]*@)?([^/?#]+)/i.exec(target)?.[1];
  const segment = host ?? target.split(/[\\/]/).findLast(Boolean) ?? '';
  const words = segment
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^\w-]+/g, '-');
  const base =
    words
      .replace(/^[_-]+/, '')
      .slice(0, NAME_LENGTH)
      .replace(/-+$/, '') || 'sink';
  const used = new Set(taken.map((name) => name.toLowerCase()));
  let name = base;
  for (let suffix = 2; used.has(name.toLowerCase()); suffix++) name = `${base}-${suffix}`;
  return name;
}
