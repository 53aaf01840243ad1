import { rmSync } from 'node:fs';
import { openEmbeddedDatabase } from '../../apps/server/src/databases';
import { scratchDirectory } from '../support';
import { describeSchema } from './schema.contract';

describeSchema((closers) => {
  const home = scratchDirectory();
  closers.add({ close: async () => rmSync(home, { recursive: true }) });
  return openEmbeddedDatabase(home, closers);
});
