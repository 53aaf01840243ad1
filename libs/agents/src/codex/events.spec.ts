import { conversation } from './events';

const HEADER = 'Chunk ID: 1a\nWall time: 0.1 seconds\n';
const inJson = (output: string, exit_code: number) =>
  JSON.stringify({ output, metadata: { exit_code, duration_seconds: 0.1 } });

it.each([
  [`${HEADER}Process exited with code 2\nOutput:\n`, true],
  ['Exit code: -1\nOutput:\n', true],
  [inJson('', 1), true],
  [[{ type: 'input_text', text: 'Script failed\nWall time 0.1 seconds\nOutput:\n' }], true],
  ['apply_patch verification failed: invalid patch', true],
  ['exec command rejected by user', true],
  [`${HEADER}Process exited with code 0\nOutput:\nExit code: 1`, false],
  [`${HEADER}Process running with session ID 7\nOutput:\nProcess exited with code 1`, false],
  [inJson(inJson('', 1), 0), false],
  [[{ text: 'Script completed\nOutput:\n' }, { text: 'Script failed\n' }], false],
  ['Plan updated', false],
])('tells from the output %j whether a call failed', (output, failed) => {
  expect(conversation.eventsOf({ type: 'function_call_output', output })).toMatchObject([{ failed }]);
});
