import { lookup } from 'node:dns/promises';
import { connect, isIP, type Socket } from 'node:net';

/** The two steps at which egress touches the network. */
export interface Network {
  /** Every address of a name. It is never called with an IP literal. */
  resolve(hostname: string): Promise<string[]>;
  /** Starts a TCP connection to one of these addresses, which have been checked. */
  dial(addresses: string[], port: number): Socket;
}

/** Node's own 250 ms gives up on a healthy address across an ocean. */
const NEXT_ADDRESS_AFTER_MS = 2500;

export const SYSTEM_NETWORK: Network = {
  resolve: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
  dial: (addresses, port) =>
    connect({
      // Any name will do: it makes Node ask `lookup`, and try the answers in turn.
      host: 'checked.invalid',
      port,
      lookup: (_name, _options, answer) =>
        process.nextTick(
          answer,
          null,
          addresses.map((address) => ({ address, family: isIP(address) })),
        ),
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: 60_000,
    }),
};
