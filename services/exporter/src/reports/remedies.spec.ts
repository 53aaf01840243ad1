import { asProblem } from '@weir/shared/contracts/problems';
import { Superseded } from '../ledger/lease';
import { explained } from './remedies';

const waitingFor = (code, maySeePaths = true) =>
  explained({ waiting: code && { code, reason: 'In /diary.' } }, maySeePaths).waiting;

it('adds a remedy only to a wait whose reason gives none', () => {
  for (const code of ['policy-unavailable', asProblem(new Error('odd')).code, new Superseded().code])
    expect(waitingFor(code)).toEqual({ code, reason: 'In /diary.', remedy: expect.any(String) });
  expect(waitingFor('disk-full')).toEqual({ code: 'disk-full', reason: 'In /diary.' });
  expect(waitingFor(null)).toBeNull();
});

it.each(['no-verdict', 'import-unfinished'])('names the path behind %s to an admin alone', (code) => {
  expect(waitingFor(code).reason).toBe('In /diary.');
  expect(JSON.stringify(waitingFor(code, false))).not.toContain('diary');
});
