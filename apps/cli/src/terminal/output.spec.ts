import { report } from '@weir/shared/platform/logging';
import { Output } from './output';

afterEach(() => jest.restoreAllMocks());

it("escapes the progress line, and what a laptop's server logs", () => {
  const write = jest.spyOn(process.stderr, 'write').mockReturnValue(true);

  new Output(false).progress('/a\x1b[2J');
  report('text-withheld', {}, 'In /a\x9b2J\nforged\n    at frame');

  expect(write.mock.calls.map(([text]) => text)).toEqual([
    '\r\x1b[K/a\\u001b[2J',
    expect.stringContaining(' In /a\\u009b2J\\nforged\n    at frame\n'),
  ]);
});
