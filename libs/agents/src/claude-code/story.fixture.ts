import { claudeLines, ENTRY } from '../reading/lines.fixture';

const line = (type: string, content: unknown, message = {}) => ({
  type,
  requestId: 'r',
  message: { role: type, content, ...message },
});
const usage = {
  input_tokens: 1,
  output_tokens: 20,
  cache_read_input_tokens: 300,
  cache_creation_input_tokens: 4000,
};

/** The story that `events.spec.ts` expects of every client. */
export const STORY = [
  line('user', '<system-reminder>Be brief</system-reminder>'),
  line('user', 'Run the tests'),
  line('assistant', [
    { type: 'thinking', thinking: 'Which ones?' },
    { type: 'tool_use', id: 'c', name: 'Bash', input: { command: 'npm test' } },
  ]),
  line('user', [{ type: 'tool_result', tool_use_id: 'c', is_error: true, content: '1 failed' }]),
  line('assistant', [{ type: 'text', text: 'One fails' }], { id: 'm', model: 'small', usage }),
  { type: 'custom-title', customTitle: 'Tests' },
];

/** For `clients.spec.ts`: session `s`, in `SHOP`, ends with a call that reads `ENTRY`, and its result. */
export const PRIVATE_READ = [
  claudeLines.prompt('Look', { uuid: 'u' }),
  claudeLines.call('c', 'Read', { file_path: ENTRY }),
  claudeLines.result('c'),
];
