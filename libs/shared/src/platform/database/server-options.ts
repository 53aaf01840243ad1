import type { ConnectionOptions } from './connection';

/**
 * What Weir relies on, whatever the server's defaults are. It is said in each transaction, because a pooler
 * refuses such settings at the start of a connection, and shares its sessions.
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

/** For a PostgreSQL server, which others have set up. */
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
