import { wrongUsage } from '../failures';
import { holdAlone } from '../home/hosted-services';
import { Home } from '../home/home';
import type { Context } from '../context';

export function isCluster(): boolean {
  return ['WEIR_DATABASE_URL', 'WEIR_DATABASE_URL_FILE', 'WEIR_KAFKA_BROKERS'].some(
    (name) => process.env[name],
  );
}

/** For a command that opens the database itself. Gives the home, held until this process ends, unless in a cluster. */
export async function holdDatabase({ output }: Context): Promise<string | undefined> {
  if (isCluster()) return undefined;
  const home = await Home.open();
  await holdAlone(home, (text) => output.note(text));
  return home.path;
}

/** Whoever has set WEIR_URL means that Weir, and would take a change to the home for a change to it. */
export function refuseRemote({ remoteUrl }: Context): void {
  if (!remoteUrl || isCluster()) return;
  throw wrongUsage(
    'This command opens a database itself, and cannot use WEIR_URL. Set WEIR_DATABASE_URL for a cluster, ' +
      "or unset WEIR_URL for this machine's own Weir.",
  );
}
