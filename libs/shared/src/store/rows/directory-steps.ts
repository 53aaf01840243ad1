import type { ReplyOf } from '../../contracts/api';
import type { PrivacyClass } from '../../contracts/privacy';
import { step } from '../../platform/switchboard';

// What capture asks of policy, to show the directories that rows were recorded in.

export const LIST_DIRECTORY_RULES = step<
  { workspaceId: string },
  { default: PrivacyClass; rules: [directory: string, PrivacyClass][] }
>('list directory rules');

/** One answer for each directory, in order. */
export const EXPLAIN_DIRECTORIES = step<
  { workspaceId: string; directories: string[] },
  ReplyOf<'explainDirectory'>[]
>('explain directories');
