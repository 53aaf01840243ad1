import { UNPLACED_HEADER, WITHHELD_HEADER } from '@weir/shared/contracts/routes';
import type { FastifyReply } from 'fastify';

/** The rows that a caller asked for and may not see. */
export interface WithheldCounts {
  withheld: number;
  /** How many of those are withheld only because Weir cannot tell where they come from. */
  unplaced: number;
}

export function tellLeftOut(reply: FastifyReply, { withheld, unplaced }: WithheldCounts): FastifyReply {
  return reply.header(WITHHELD_HEADER, withheld).header(UNPLACED_HEADER, unplaced);
}

export function leftOutOf(segments: { hidden: number; unplaced: number }[]): WithheldCounts {
  return {
    withheld: segments.reduce((sum, { hidden }) => sum + hidden, 0),
    unplaced: segments.reduce((sum, { unplaced }) => sum + unplaced, 0),
  };
}
