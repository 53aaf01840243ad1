import type { ReplyOf } from '../api';
import type { PrivacyClass } from '../privacy';
import { question } from './question';

// What capture asks of policy, to show the directories that rows were recorded in.

export const LIST_DIRECTORY_RULES = question<
  { workspaceId: string },
  { default: PrivacyClass; rules: [directory: string, PrivacyClass][] }
>('policy', 'list directory rules');

/** One answer for each directory, in order. */
export const EXPLAIN_DIRECTORIES = question<
  { workspaceId: string; directories: string[] },
  ReplyOf<'explainDirectory'>[]
>('policy', 'explain directories');
