import type { Sender } from '@weir/shared/platform/egress';
import { Problem } from '@weir/shared/contracts/problems';
import { plainObjects } from '../formats/format';
import { FORMATS } from '../formats/formats';
import { folderOf, type Sink } from '../sink';
import type { SinkKind } from '../sink-kind';
import { endpointFor } from './s3-endpoint';
import { S3Store } from './s3-store';
import { parseTarget, uriOf } from './s3-target';

export const s3Kind: SinkKind = {
  name: 's3',
  form: 's3://bucket/prefix',
  accepts: (target) => /^s3:\/\//i.test(target),
  takes: ['format', 'credential', 'endpoint', 'region'],
  hasParallelLanes: true,
  setUp(sink, _context, credential) {
    const target = parseTarget(sink.target);
    if (sink.format === 'iceberg' && /[?#]/.test(sink.target)) {
      const message = 'Readers of Iceberg cut an address at "?" or "#". Choose a prefix without them.';
      throw new Problem(400, 'invalid-target', message);
    }
    if (credential?.kind !== 's3') {
      throw new Problem(
        400,
        credential ? 'wrong-credential-kind' : 'credential-required',
        'An s3 sink needs a credential of kind s3. Add one with "weir credential add NAME --kind s3 --origin URL", and name it with --credential.',
      );
    }
    return { ...sink, target: uriOf(target), ...endpointFor(target.bucket, credential.origin, sink) };
  },
  open: (sink, { sender }) => FORMATS[sink.format].destination(storeOf(sink, sender), folderOf(sink)),
  openForRuns: (sink, { sender }) => plainObjects(storeOf(sink, sender)),
};

function storeOf({ target, endpoint, region, format }: Sink, sender: Sender): S3Store {
  // A table replaces its hint, and recovers from a failed commit by removing the data file.
  const holdsTable = FORMATS[format].isTable;
  return new S3Store(parseTarget(target), { endpoint: endpoint!, region: region! }, sender, holdsTable);
}
