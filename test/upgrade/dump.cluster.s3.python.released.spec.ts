import { join } from 'node:path';
import { createDatabase } from '../../tools/cluster';
import { Installation, newPrefix } from '../restore/installation';
import { follow } from '../restore/manual';
import { Api, Command, WEIR } from '../support';
import { CLOCKED, describeOpensWhole } from './opens-whole.contract';

const RELEASED = process.env.WEIR_TEST_RELEASED!;
let site: Installation;

describe('a dump of a cluster that the released Weir wrote', () =>
  describeOpensWhole({
    wasRestored: true,
    async begin() {
      site = await Installation.create(RELEASED);
      const { api } = await site.serve(CLOCKED);
      const { token } = await api.call('POST', '/v1/workspaces', { name: 'acme' });
      const weir = new Command({ WEIR_URL: api.url, WEIR_TOKEN: token }, site.dir, RELEASED);
      const target = (sink: string) => join(site.env.WEIR_EXPORT_ROOT, 'acme', sink);
      return { name: 'acme', api: new Api(api.url, token), weir, target };
    },
    async upgrade(lastWork) {
      await follow('weir backup prepare', site.dir, site.env, RELEASED);
      // The dump does not know of these deliveries.
      await lastWork();
      await site.stopAll();
      site.program = WEIR;
      site.env.WEIR_DATABASE_URL = await createDatabase(process.env.WEIR_TEST_DATABASE_URL!);
      site.env.WEIR_KAFKA_PREFIX = newPrefix();
      await follow('weir restore prepare', site.dir, site.env);
      return (await site.serve()).api.url;
    },
    end: async () => site?.dispose(),
  }));
