import { TO_LOOPBACK } from '../sinks/receivers/receiver';
import { Api, Laptop } from '../support';
import { CLOCKED, describeOpensWhole } from './opens-whole.contract';

const laptop = new Laptop({ ...TO_LOOPBACK, ...CLOCKED });
const old = new Laptop(laptop.env, laptop.home, process.env.WEIR_TEST_RELEASED);
let server: Awaited<ReturnType<Laptop['serve']>>;

describe('a home that the released Weir wrote', () =>
  describeOpensWhole({
    wasRestored: false,
    async begin() {
      server = await old.serve();
      const { token } = await server.api.call('POST', '/v1/tokens', { role: 'admin' });
      return {
        name: 'default',
        api: new Api(server.api.url, token),
        weir: old,
        target: (sink) => laptop.path(sink),
      };
    },
    async upgrade() {
      await server.stop();
      return (await laptop.serve()).api.url;
    },
    end: async () => (await server?.stop(), laptop.dispose()),
  }));
