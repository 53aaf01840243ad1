import { randomUUID } from 'node:crypto';
import { codeOf, Problem } from '@weir/shared/contracts/problems';
import { NO_ROWS, type ObjectStore } from '../destination';
import { noConditionalWrites } from './s3-failures';

const FIRST = Buffer.from('Weir wrote this to check the bucket. It can be deleted.\n');
const SECOND = Buffer.from('This must not replace the first.\n');

/** Tries all that a delivery and its recovery rely on, with an object beside `rows/`. */
export async function probeStore(store: ObjectStore, holdsTable: boolean): Promise<void> {
  const location = `.weir-probe/${randomUUID()}`;
  if (await store.digest(location)) throw notAStore('has an object that was never written');
  try {
    if (!(await store.create(location, [FIRST], NO_ROWS))) throw noConditionalWrites('refuses them all');
    if (await store.create(location, [SECOND], NO_ROWS)) throw noConditionalWrites('ignores the condition');
    if (!(await store.read(location))?.equals(FIRST)) throw notAStore('did not give back what was written');
    if (holdsTable) await store.replace(location, [FIRST], NO_ROWS).catch(throwNoReplacing);
  } catch (error) {
    await store.remove(location).catch(() => undefined);
    throw error;
  }
  // A credential that may not delete is otherwise a sound choice for an archive.
  await store.remove(location).catch((error: unknown) => {
    if (holdsTable) throw error;
  });
}

/** A bucket's policy can demand a condition on every write. */
function throwNoReplacing(error: unknown): never {
  if (codeOf(error) !== 'destination-denied') throw error;
  throw new Problem(
    422,
    'target-unusable',
    'The bucket lets no object be replaced, as an Iceberg table needs. Allow that under the prefix, or choose another format.',
  );
}

function notAStore(fault: string): Problem {
  return new Problem(422, 'target-unusable', `The endpoint ${fault}. Check that it is an S3 API's address.`);
}
