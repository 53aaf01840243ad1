import type { Workspace } from '../workspace';
import { question } from './question';

export interface CopyQuestion {
  workspace: Workspace;
  partition: number;
  seq: number;
  sessionKey: string;
  /** Which of the sinks' copies of that segment. */
  copy: number;
  /** Where to go on in its bytes, since a message between services is small. */
  offset: number;
}

/** Some of the session's delivered lines, under Brotli and in base64. */
export interface CopyPiece {
  bytes: string;
  isLast: boolean;
}

/** Null when there is no further copy. */
export const READ_SINK_COPY = question<CopyQuestion, CopyPiece | null>('exporter', 'read sink copy');
