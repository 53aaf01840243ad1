// What the terminal and the console both say. A browser loads this, so it imports only types from the contracts.
// No Intl: loading it slows every command.
import { FEATURES } from '@weir/agents/all-clients';
import type { HeldCount, ReplyOf } from '../api';
import type { PrivacyClass, WithholdingReason } from '../privacy';

export * from './amounts';
export * from './printable';

export const MEANINGS: Record<PrivacyClass, string> = {
  full: 'recorded, and sent to sinks',
  'local-only': 'recorded, but never sent to a sink',
  ignore: 'neither recorded nor sent',
};

/** Each follows a number of rows. */
export const REASONS: Record<WithholdingReason, string> = {
  directory: 'in a private directory',
  'touched-path': 'touching a private path',
  'retells-session': 'retelling a private session',
  'after-private': 'after their session saw something private',
  'unknown-session': 'drawing on a session that Weir has not read',
  'no-directory': 'with no directory',
  'source-rule': 'under a source rule',
  'session-rule': 'under a session rule',
  'sink-scope': "outside the sink's scope",
};

/** Follows a number of rows that are held as `no-directory` or `unknown-session`. */
export const UNPLACED = 'whose directory or source session Weir does not know';

export function heldSessions({ sessions, isPartial }: HeldCount): string {
  return `${isPartial ? 'At least ' : ''}${counted(sessions, 'session is', 'sessions are')} held`;
}

export function featureAdvice({ features }: HeldCount): string[] {
  return (Object.entries(features) as [string, number][]).map(([feature, sessions]) => {
    const { name, switchOff } = FEATURES[feature]!;
    return `${counted(sessions, 'session is', 'sessions are')} held through ${name}, and new ones may be too. To switch that off, set ${switchOff}.`;
  });
}

const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];
const SECONDS_IN = Object.entries({ day: 86_400, hour: 3600, minute: 60, second: 1 });

export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(amount: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(amount)} ${amount === 1 ? noun : plural}`;
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), BYTE_UNITS.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${BYTE_UNITS[power]}`;
}

/** In the local time zone, to the second. What is not a time is given back. */
export function moment(iso: string | null, otherwise = '-'): string {
  const time = new Date(iso ?? NaN);
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
  if (Number.isNaN(local.getTime())) return iso ?? otherwise;
  return local.toISOString().slice(0, -'.000Z'.length).replace('T', ' ');
}

/** A retention limit, in the largest unit that divides it. */
export function keptFor(seconds: number | null): string {
  if (!seconds) return seconds === null ? 'for ever' : 'while valid';
  const [unit, length] = SECONDS_IN.find(([, each]) => seconds % each === 0)!;
  return counted(seconds / length, unit);
}

/** For a command that the user may paste into a shell. A sender chooses its session's id. */
export function shellWord(word: string): string {
  return /^[\w.:/@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

type Verification = ReplyOf<'verifyReceipts'>;

/** "All is in order" only when every receipt's object was read, and there was one. */
export function verdictOn({ checked, failed, unread = [], skipped = [], gaps }: Verification): string {
  const left = [...unread, ...skipped].reduce((sum, { receipts }) => sum + receipts, 0);
  const ofChecked = `Checked ${counted(checked, 'receipt')}${left > 0 ? ` of ${checked + left}` : ''}`;
  if (failed.length > 0) return `${ofChecked}: ${counted(failed.length, 'fault')}.`;
  if (checked === 0) return `${ofChecked}${left > 0 ? '' : ': there are none to read back'}.`;
  return `${ofChecked}: ${left > 0 || gaps ? 'no fault in those' : 'all is in order'}.`;
}

export function whatWasNotRead({ unread = [], skipped = [] }: Verification): string[] {
  return [
    ...unread.map(
      ({ sink, receipts }) =>
        `Sink ${sink} cannot be read back, so its ${counted(receipts, 'receipt')} could be checked only for gaps.`,
    ),
    ...skipped.map(({ sink, id, receipts, because }) =>
      because === 'away'
        ? `Not checked: ${counted(receipts, 'receipt')} of sink ${sink}, whose folder is away.`
        : `Not checked: ${counted(receipts, 'receipt')} of the removed sink ${sink}. "weir receipts verify ${id}" does that.`,
    ),
  ];
}

export function repairAdvice({ failed }: Verification): string[] {
  const sinks = new Set(
    failed.flatMap(({ sink, location, isRemoved }) => (location && !isRemoved ? sink : [])),
  );
  return [...sinks].map(
    (sink) => `Run "weir receipts repair ${sink}" to write what is missing or changed again.`,
  );
}
