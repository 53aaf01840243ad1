import type { Command } from 'commander';
import { type ServiceName, SERVICES } from '@weir/shared/contracts/routes';
import { each, oneOf, wholeNumber } from '../arguments/values';
import { wrongUsage } from '../failures';
import { holdToDeliver, LOOPBACK, startHolding } from '../home/hosted-services';
import { Home } from '../home/home';
import { stopSignal, whenAborted } from '../waiting';
import type { Context } from '../context';
import { define } from './define';
import { holdDatabase, isCluster } from './own-database';

const DEFAULT_PORT = 7411;

interface Address {
  host: string;
  port: number;
}

interface Serving {
  url: string;
  close(): Promise<void>;
}

export function addServeCommands(program: Command, context: Context): void {
  const { output } = context;

  define(program, 'serve', 'serve the HTTP API and deliver to sinks, until interrupted', 'serve --port 7411')
    .argument('[service...]', `in cluster mode, some of: ${SERVICES.join(', ')}`, each(oneOf(SERVICES)))
    .option('--port <number>', 'the port, or 0 for any free one', wholeNumber({ most: 65_535 }), DEFAULT_PORT)
    .option('--host <address>', 'the address to listen on', LOOPBACK)
    .action(async (named: ServiceName[], address: Address) => {
      // Node reads an empty host as every interface.
      if (address.host.trim() === '') throw wrongUsage('--host cannot be empty. Leave it out for loopback.');
      const services = SERVICES.filter((name) => named.length === 0 || named.includes(name));
      const stop = stopSignal();
      const serving = await (isCluster()
        ? Promise.race([serveCluster(services, address), whenAborted(stop)])
        : serveHome(context, services, address, stop));
      if (!serving) return output.result({ url: null }, () => []);
      output.result({ url: serving.url }, () => [`Weir is listening on ${serving.url}`]);
      await whenAborted(stop);
      await serving.close();
    });

  define(program, 'migrate', "bring the database's tables up to date", 'migrate')
    .option('--down', 'undo migrations instead, which drops their data')
    .action(async ({ down = false }: { down?: boolean }) => {
      if (down) await context.confirm('Undo migrations, and drop the data in their tables?');
      const home = await holdDatabase(context);
      const result = await (await import('@weir/server')).migrate({ home, down });
      const changes = [
        ...result.applied.map((name) => `Applied ${name}`),
        ...result.undone.map((name) => `Undid ${name}`),
      ];
      output.result(result, () => (changes.length > 0 ? changes : ['There was nothing to do.']));
    });
}

async function serveCluster(services: ServiceName[], address: Address): Promise<Serving> {
  return (await import('@weir/server')).startCluster({ services, ...address });
}

/** Undefined if it was stopped while it waited for the home. */
async function serveHome(
  { output }: Context,
  services: ServiceName[],
  address: Address,
  stop: AbortSignal,
): Promise<Serving | undefined> {
  if (services.length < SERVICES.length) {
    throw wrongUsage(
      'Services run apart only in cluster mode. Set WEIR_DATABASE_URL and WEIR_KAFKA_BROKERS, or name no service.',
    );
  }
  const home = await Home.open();
  const lock = await holdToDeliver(home, (text) => output.note(text), stop);
  return lock && startHolding(home, lock, 'serve', address);
}
