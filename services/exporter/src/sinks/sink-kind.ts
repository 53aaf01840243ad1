import type { Sender } from '@weir/shared/platform/egress';
import type { Settings } from '@weir/shared/platform/settings';
import type { Workspace } from '@weir/shared/contracts/workspace';
import type { RowTopics } from '@weir/shared/platform/topics';
import type { CredentialUse } from '@weir/shared/contracts/questions';
import type { Content, Destination, Drive } from './destination';
import type { Sink } from './sink';

/** All that a back end may reach. */
export interface SinkContext {
  workspace: Workspace;
  settings: Settings;
  /** The only way to the network. It adds the sink's credential, which the back end never sees. */
  sender: Sender;
  /** What the vault tells of that credential, if there is one. */
  credential: () => Promise<CredentialUse | undefined>;
  /** Only in a cluster. */
  topics: RowTopics | undefined;
}

/** The options that only some kinds take. A format other than `jsonl` counts as given. */
export type KindOption = 'format' | 'credential' | 'endpoint' | 'region';

/** One folder's worth of sink. */
export interface SinkKind {
  name: Sink['kind'];
  /** How its target is written, for a message. */
  form: string;
  accepts(target: string): boolean;
  takes: readonly KindOption[];
  /** Of rows in one delivery, where the gate's own bound is too much. */
  batchBytes?: number;
  /** Each delivery is an object of its own, so lanes may deliver at once. A receiver gets one request at a time. */
  hasParallelLanes?: true;
  /** The destination judges rows again, so it is told which sessions theirs descend from. */
  wantsOrigins?: true;
  /** Refuses what cannot work, and gives the sink as it is kept: its target in one spelling, defaults filled in. */
  setUp(sink: Sink, context: SinkContext, credential: CredentialUse | undefined): Sink;
  open(sink: Sink, context: SinkContext): Destination;
  /** For JSON Lines objects of any size, whatever the sink's format. Left out by a kind that takes only rows. */
  openForRuns?(sink: Sink, context: SinkContext): Destination<Content>;
  /** Left out by a kind whose target cannot be mistaken for another. */
  drive?(sink: Sink, context: SinkContext): Drive;
}
