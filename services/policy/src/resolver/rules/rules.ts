import type { PrivacyClass } from '@weir/shared/contracts/privacy';
import type { Sightings } from '../disk/sightings';

export interface Rules {
  default: PrivacyClass;
  directories: ReadonlyMap<string, PrivacyClass>;
  sources: ReadonlyMap<string, PrivacyClass>;
  sessions: ReadonlyMap<string, PrivacyClass>;
  /** The version at which the default and each rule were last set, under `ruleKey`. */
  setAt?: ReadonlyMap<string, number>;
  /** For asking what an erasure covers: markers do not count, and no guess is `ignore`. */
  isErasing?: boolean;
}

export function ruleKey(kind: 'default' | 'directory' | 'source' | 'session', target = ''): string {
  return `${kind}:${target}`;
}

/** This machine, in embedded mode. A cluster has none, and never touches the file system. */
export interface LocalMachine {
  userHome: string;
  weirHome: string;
  /** The clients' own folders. */
  transcriptRoots: string[];
  sightings: Sightings;
}
