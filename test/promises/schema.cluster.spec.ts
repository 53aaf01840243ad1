import { openClusterDatabase } from '../../apps/server/src/databases';
import { createDatabase } from '../../tools/cluster';
import { describeSchema } from './schema.contract';

describeSchema(async (closers) => {
  process.env.WEIR_DATABASE_URL = await createDatabase(process.env.WEIR_TEST_DATABASE_URL!);
  return openClusterDatabase(closers);
});
