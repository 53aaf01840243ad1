// @ts-expect-error kafkajs has no types for its internals.
import RequestQueue from 'kafkajs/src/network/requestQueue';

interface Queue {
  pending: unknown[];
  scheduleCheckPendingRequests: (this: Queue) => void;
}

// With nothing pending, kafkajs 2.2.4 sets a timer for a time in the past, which sets the next: each
// connection wakes about 900 times a second. Queueing a request sets the timer itself, so none is missed.
const queue = (RequestQueue as { prototype: Queue }).prototype;
const schedule = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function (): void {
  if (this.pending.length > 0) schedule.call(this);
};
