import type { Gap } from '../api';
import { step } from '../switchboard';
import type { Workspace } from '../tenancy';

// What retention, in capture, asks of the exporter.

export interface SinkPlace {
  sink: string;
  /** Its watermark in each partition. */
  passed: number[];
}

export interface RunDelivery {
  /** Some sink has been given every row of the run. */
  isSent: boolean;
  /** The sinks that have neither passed it nor had it as a run export. */
  waiting: Gap[];
}

export const SINK_PLACES = step<Workspace, SinkPlace[]>('sink-places');
/** There is an answer for each run. */
export const RUN_DELIVERIES = step<{ workspace: Workspace; sessionKeys: string[] }, RunDelivery[]>(
  'run-deliveries',
);
