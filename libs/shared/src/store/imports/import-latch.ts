import { Mutex } from 'async-mutex';

/**
 * Held for the length of an import. A delivery picks its range only in between, because a title at
 * the top of a transcript must be judged by all of it, not by the half that has been stored so far.
 */
export class ImportLatch extends Mutex {}
