import type { Context } from '../context';

export interface Fault {
  /** Stable, for programs. */
  code: string;
  message: string;
  /** A command to run. */
  remedy: string;
}

export interface CheckResult {
  /** What was looked at, as it follows the word "Checked". Nothing that was passed over belongs here. */
  checked: string;
  /** With `repair`, those that are left. */
  faults: Fault[];
  /** A sentence for each thing that was put right. */
  repaired?: string[];
}

export interface CheckOptions {
  repair: boolean;
  /** Folders of transcripts for a repair, besides the clients' own. */
  transcripts: string[];
  /** Lost rows have just been given up, so the sinks that waited for them go on. */
  discard: boolean;
}

/** One of the things that `weir doctor` looks at. What it throws is a fault too, with `details.remedy` as its remedy. */
export interface Check {
  /** As it follows the words "Could not check". */
  subject: string;
  /** It is about this machine's own files, and so is left out under WEIR_URL. */
  isLocal?: true;
  run(context: Context, options: CheckOptions): Promise<CheckResult>;
}
