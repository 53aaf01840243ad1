import type { WithholdingReason } from '@weir/shared/contracts/privacy';
import { Problem } from '@weir/shared/contracts/problems';
import { damagedRows } from '../ledger/gaps';
import type { Decision } from '../gate/gate';
import type { Sink } from '../sinks/sink';

const CAUSES: Partial<Record<WithholdingReason, (path: string | undefined) => string>> = {
  directory: (path) =>
    path === undefined
      ? 'it has no directory, and the default class is not full. See "weir policy list"'
      : `${path} is private. See "weir policy explain ${path}"`,
  'touched-path': (path) => `it touches ${path}, which is private. See "weir policy explain ${path}"`,
  'source-rule': (path) => `a rule covers the source ${path}. See "weir policy list"`,
  'session-rule': (path) => `a rule covers the session ${path}. See "weir policy list"`,
  'sink-scope': () => `it is outside the sink's --only or --source. See "weir sink list"`,
};

export function noSuchRun(): Problem {
  return new Problem(404, 'run-not-found', 'There is no such run. Check its id.');
}

export function runNotWhole(segments: string[]): Problem {
  const { message, code, details } = damagedRows(segments);
  return new Problem(
    409,
    code,
    `${message} A run is exported only whole, so never once rows of it are discarded.`,
    details,
  );
}

export function exportWithheld({ reason, path }: NonNullable<Decision['withheld']>): Problem {
  const cause = CAUSES[reason]?.(path) ?? `some of its rows are private (${reason}). See "weir policy list"`;
  return new Problem(409, 'run-withheld', `The run is withheld, because ${cause}.`, { reason, path });
}

export function awaitsConsent({ name }: Sink): Problem {
  return new Problem(
    409,
    'sink-awaits-consent',
    `Nobody has said yes to this sink yet. Run "weir sink resume ${name}" to send it rows and runs, or "weir sink pause ${name}" for run exports alone.`,
  );
}
