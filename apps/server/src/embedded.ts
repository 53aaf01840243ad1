import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { ReaderWorker } from '@weir/capture';
import { Database } from '@weir/shared/platform/database';
import { Egress } from '@weir/shared/platform/egress';
import { Readiness } from '@weir/shared/platform/http';
import { Notices } from '@weir/shared/platform/notices';
import { NO_LIMITS } from '@weir/shared/tenancy/quotas';
import { SERVICES } from '@weir/shared/contracts/routes';
import { TableLog } from '@weir/shared/store/tables';
import type { Settings } from '@weir/shared/platform/settings';
import { thisMachine, userName } from '@weir/shared/platform/home';
import { Answers } from '@weir/shared/platform/questions';
import { Application, type RunningServer } from './application';
import { Closers } from './closers';
import { EmbeddedCleanup } from './embedded-cleanup';
import { setting } from './environment';
import { explainHomeFailure } from './home/home-problems';
import { checkHome, openHome, settleHome } from './home/open-home';
import { defaultLimit } from './quota-defaults';
import { checkStore } from './upkeep';

export interface EmbeddedOptions {
  /** The caller holds its lock. */
  home: string;
  operatorToken: string;
  transcriptRoots: string[];
  port: number;
  host: string;
  deliversInBackground: boolean;
  staysWarm?: boolean;
  /** Already reading. The caller stops it. */
  readerWorker?: ReaderWorker;
}

/** All the services in this process, on PGlite. */
export function startEmbedded(options: EmbeddedOptions): Promise<RunningServer> {
  // In a long import V8 would let garbage grow to four times what is live.
  setFlagsFromString('--heap-growing-percent=100');
  // A command is over before deep inlining could pay for its compiling.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');
  return Closers.around(async (closers): Promise<RunningServer> => {
    const settings = embeddedSettings(options);
    const egress = closers.add(new Egress(setting('WEIR_EGRESS_ALLOW')));
    const opened = await openHome(options.home, closers);
    const { keys, safeguards, connection } = opened;
    await connection.migrate();
    await checkHome(options.home, opened);
    await checkStore({ connection, services: SERVICES, dataKey: keys.dataKey, home: options.home }, closers);
    const log = closers.add(new TableLog(new Database(connection, 'exporter')));
    const application = closers.add(
      await Application.create(SERVICES, {
        settings,
        connection,
        ...keys,
        safeguards,
        egress,
        log,
        readerWorker: options.readerWorker,
        notices: new Notices(),
        readiness: new Readiness({ database: () => connection.dataSource.query('SELECT 1') }),
        answers: new Answers(),
        cleanup: new EmbeddedCleanup(connection),
      }),
    );
    settleHome(options.home);
    return {
      url: await application.listen(options.port, options.host),
      close: (graceMs) => closers.close(graceMs),
    };
  }).catch((error: unknown) => {
    throw explainHomeFailure(options.home, error);
  });
}

function embeddedSettings({
  home,
  operatorToken,
  transcriptRoots,
  deliversInBackground,
  staysWarm,
}: EmbeddedOptions): Settings {
  const exportRoot = setting('WEIR_EXPORT_ROOT');
  return {
    mode: 'embedded',
    machine: thisMachine(home, transcriptRoots),
    operatorToken,
    operatorName: userName(),
    exportRoot: exportRoot && resolve(exportRoot),
    // One process delivers, so more partitions would only make smaller files.
    partitions: 1,
    quotas: { rate: defaultLimit('rate', NO_LIMITS), size: defaultLimit('size', NO_LIMITS) },
    deliversInBackground,
    staysWarm,
    // The home's lock allows one process at a time, so each inherits the claims of the last.
    instanceId: 'embedded',
    logPrefix: 'weir',
  };
}
