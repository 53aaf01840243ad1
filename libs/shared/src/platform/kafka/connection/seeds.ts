import type { Socket } from 'node:net';

const SILENCE_MS = 1000;

/** By `host:port`, for the whole process. */
const missedAt = new Map<string, number>();

/**
 * The broker to try first: the one whose last failure is oldest. kafkajs starts each client at the top of the list, and
 * does not move on from a broker that accepts the connection and stays silent.
 */
export function nextSeed(brokers: string[]): string {
  const lastMiss = (broker: string): number => missedAt.get(broker) ?? 0;
  return brokers.reduce((best, broker) => (lastMiss(broker) < lastMiss(best) ? broker : best));
}

export function watchForSilence(broker: string, socket: Socket): void {
  const silence = setTimeout(miss, SILENCE_MS).unref();
  function miss(): void {
    clearTimeout(silence);
    if (socket.bytesRead === 0) missedAt.set(broker, performance.now());
  }
  socket.once('error', miss).once('end', miss);
}
