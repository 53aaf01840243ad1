/** Leaves room under a default broker's limit of 1,048,588 bytes. */
const MAX_REQUEST_BYTES = 1_000_000;

const MESSAGE_OVERHEAD_BYTES = 64;

/** Splits messages, in order, into requests that a default broker accepts. A larger message goes alone. */
export function* inRequests<T>(messages: Iterable<T>, bytesOf: (message: T) => number): Generator<T[]> {
  let request: T[] = [];
  let requestBytes = 0;
  for (const message of messages) {
    const bytes = bytesOf(message) + MESSAGE_OVERHEAD_BYTES;
    if (request.length > 0 && requestBytes + bytes > MAX_REQUEST_BYTES) {
      yield request;
      request = [];
      requestBytes = 0;
    }
    request.push(message);
    requestBytes += bytes;
  }
  if (request.length > 0) yield request;
}
