import { rmSync } from 'node:fs';
import { Laptop } from '../support';
import { describeLostStore } from './lost-store.contract';

describeLostStore(async () => {
  const laptop = new Laptop();
  let stop: () => Promise<unknown> = async () => undefined;
  return {
    target: laptop.path('out'),
    async start(who) {
      await stop();
      const env = { WEIR_HOME: laptop.path(who), WEIR_EGRESS_ALLOW: '127.0.0.1/32' };
      rmSync(env.WEIR_HOME, { recursive: true, force: true });
      const server = await new Laptop(env, laptop.home).serve();
      stop = server.stop;
      return server.api;
    },
    stop: () => stop().then(() => laptop.dispose()),
  };
});
