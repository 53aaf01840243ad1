import type { ConnectionOptions } from './connection';

/**
 * The settings that Weir relies on, whatever the server's defaults. They are set in each transaction, because a pooler
 * refuses them at the start of a connection, and shares its sessions.
 */
const BEGIN = [
  // A statement that follows a lock must see what the lock's last holder wrote.
  'BEGIN ISOLATION LEVEL READ COMMITTED',
  // What has been acknowledged must outlive a crash or a failover.
  'SET LOCAL synchronous_commit = on',
  // The driver reads any other style as null.
  'SET LOCAL DateStyle = ISO',
  // A frozen process must not hold a partition's lock for ever.
  "SET LOCAL idle_in_transaction_session_timeout = '60s'",
].join('; ');

/** For an external PostgreSQL server, whose configuration Weir does not control. */
export function serverOptions(connectionString: string): Omit<ConnectionOptions, 'migrations'> {
  return {
    begin: BEGIN,
    driverOptions: {
      connectionString,
      max: 10,
      connectionTimeoutMillis: 30_000,
      keepAlive: true,
      // A primary that has vanished sends no reset, and the system's own delay is two hours.
      keepAliveInitialDelayMillis: 10_000,
    },
  };
}
