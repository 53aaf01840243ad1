import { codexLines, ENTRY } from '../reading/lines.fixture';

const { item, message } = codexLines;
const usage = {
  input_tokens: 4301,
  output_tokens: 20,
  cached_input_tokens: 300,
  cache_write_input_tokens: 4000,
};

/** The story that `events.spec.ts` expects of every client. */
export const STORY = [
  { type: 'session_meta', payload: { id: 'session' } },
  { type: 'turn_context', payload: { model: 'small' } },
  message('developer', 'Be brief'),
  message('user', 'Run the tests'),
  item('reasoning', { summary: [{ text: 'Which ones?' }] }),
  item('function_call', { call_id: 'c', name: 'exec_command', arguments: '{"cmd":"npm test"}' }),
  item('function_call_output', { call_id: 'c', output: 'Exit code: 1\nOutput:\n1 failed' }),
  message('assistant', 'One fails'),
  {
    type: 'event_msg',
    payload: { type: 'token_count', info: { total_token_usage: usage, last_token_usage: usage } },
  },
  { type: 'event_msg', payload: { type: 'thread_name_updated', thread_name: 'Tests' } },
];

/** For `clients.spec.ts`: session `s`, in `SHOP`, ends with a call that reads `ENTRY`, and its result. */
export const PRIVATE_READ = [
  codexLines.meta(),
  codexLines.call('c', 'exec_command', { cmd: `cat ${ENTRY}` }),
  codexLines.output('c'),
];
