import type { DamagedPart, DamageInfo, SinkGap, Repair } from '@weir/shared/contracts/api';
import { counted, moment } from '../terminal/text';

const PARTS: Record<DamagedPart, string> = {
  segment: 'table row',
  key: 'key',
  index: 'index',
  body: 'body',
  entry: 'table row',
  usage: 'usage summary',
  facts: 'record of places and origins',
  'row-keys': 'list of known rows',
  messages: 'list of messages',
  cursor: 'reading position of a transcript',
  import: 'mark of an interrupted import',
  run: 'description',
};

const WAYS: Record<Repair['how'], string> = {
  corrected: 'by correcting the bytes that had changed',
  transcripts: 'from transcripts',
  sink: "from a sink's copy",
  rebuilt: 'from what else is stored',
};

function subjectOf({ part, segment, session, rows }: DamageInfo): string {
  const ofSegment = segment && `segment ${segment}${rows === null ? '' : ` (${counted(rows, 'row')})`}`;
  const ofSession = session === null ? null : `${part === 'run' ? 'run' : 'session'} ${session}`;
  const isOwnerUnnamed = !ofSegment && !ofSession && part !== 'cursor' && part !== 'import';
  return [PARTS[part], ofSegment, isOwnerUnnamed ? 'a session' : ofSession].filter(Boolean).join(' of ');
}

export function describeDamage(damage: DamageInfo): string {
  const fault = `The ${subjectOf(damage)} is ${damage.part === 'segment' ? 'missing' : 'damaged'}.`;
  if (!damage.isLost) return fault;
  return damage.segment
    ? `${fault} No transcript or sink that Weir found has these rows, so they are lost for good.`
    : `${fault} It is lost for good.`;
}

export function describeRepair(repair: Repair): string {
  const done = `Repaired the ${subjectOf(repair)}, ${WAYS[repair.how]}.`;
  if (!repair.isStricter) return done;
  return `${done} Not all of it could be known again, so Weir holds back whatever it may have held back before.`;
}

/** It names no session, since it may land in an agent's transcript. */
export function damageNote(damage: DamageInfo[]): string {
  const parts = counted(damage.length, 'stored part is', 'stored parts are');
  return `${parts} damaged, so some rows may be left out. "weir doctor" says which, and what to do.`;
}

export function describeGap({ sink, rows, segments, recordedAt }: SinkGap): string {
  const which = `${segments.length > 1 ? 'segments' : 'segment'} ${segments.join(', ')}`;
  return `Sink ${sink} has a gap, recorded ${moment(recordedAt)}: ${counted(rows, 'row')} of ${which}, lost to damage.`;
}
