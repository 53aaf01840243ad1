import type { Gap } from '../api';
import type { Workspace } from '../workspace';
import { question } from './question';

// What retention, in capture, asks of the exporter.

export interface SinkWatermarks {
  sink: string;
  /** Its watermark in each partition. */
  passed: number[];
}

export interface RunDelivery {
  /** Some sink has been given every row of the run. */
  isSent: boolean;
  /** The sinks that have neither passed it nor had it as a run export. */
  waiting: Gap[];
  /** A sink whose copy was read back whole. Copies are read only if asked, and if nothing else keeps the run. */
  checkedAt?: string;
  /** If there is none: a sink whose copy is missing, changed or out of reach. */
  faultyAt?: string;
}

export const SINK_PLACES = question<Workspace, SinkWatermarks[]>('exporter', 'sink places');
/** There is an answer for each run. */
export const RUN_DELIVERIES = question<
  { workspace: Workspace; sessionKeys: string[]; readsCopies: boolean },
  RunDelivery[]
>('exporter', 'run deliveries');
