import { ROUTES } from './routes';
import { encodeRequest } from './encode-request';

it('fills in the path, and puts the rest of a read in the query', () => {
  expect(encodeRequest(ROUTES.previewBackfill, { name: 'a/b', dir: '/x&y+z', session: undefined })).toEqual({
    path: '/v1/sinks/a%2Fb/backfill?dir=%2Fx%26y%2Bz',
  });
});

it('puts the rest of a change in the body', () => {
  expect(encodeRequest(ROUTES.backfillSink, { name: 'a', dir: '/x' })).toEqual({
    path: '/v1/sinks/a/backfill',
    body: '{"dir":"/x"}',
  });
});
