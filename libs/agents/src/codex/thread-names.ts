import { asText } from '../json';
import type { NameIndex } from '../name-index';

export const threadNames: NameIndex = {
  file: 'session_index.jsonl',
  rowType: 'thread_name',
  sessionNamedBy: (line) =>
    line.type === undefined && typeof line.thread_name === 'string' ? asText(line.id) : undefined,
  timeOf: (line) => line.updated_at,
  fault: 'The line does not name a Codex thread: it needs an "id" and a "thread_name".',
};
