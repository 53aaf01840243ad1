import { CLIENTS } from '@weir/agents/clients';
import type { JsonObject } from '@weir/agents/json';
import { hasTooManyContainers } from '@weir/shared/contracts/json-bulk';
import { piecesOf } from '../../rows/lines/joined-records';
import type { Line } from '../../rows/lines/line-splitter';
import { isSentRow } from '../../rows/drafts/is-sent-row';

/** For a line that does not parse: its records and its damage, each as a line. Undefined if no record is whole. */
export function recordsOf(line: Line): Line[] | undefined {
  if (line.isOversized || hasTooManyContainers(line.bytes)) return undefined;
  const pieces = piecesOf(line.bytes, isRecord);
  if (pieces.length < 2) return undefined;
  return pieces.map(({ bytes }, at) => ({
    ...line,
    bytes,
    isTerminated: line.isTerminated || at < pieces.length - 1,
  }));
}

function isRecord(value: JsonObject): boolean {
  return (
    isSentRow(value) || CLIENTS.some(({ reader }) => reader.mayBeOfNewType(value) || reader.recognises(value))
  );
}
