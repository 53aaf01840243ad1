import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { openDataDirectory } from '../../apps/server/src/databases';
import { scratchDirectory } from '../support';
import { describeSchema } from './schema.contract';

describeSchema((closers) => {
  const home = scratchDirectory();
  closers.add({ close: async () => rmSync(home, { recursive: true }) });
  return openDataDirectory(join(home, 'database'), 'empty', closers);
});
