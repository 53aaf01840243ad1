import { Mutex } from 'async-mutex';

/**
 * Held for the length of an import. A delivery picks its range only between imports, because a title at the top of a
 * transcript must be judged by the whole file, not by the half that has been stored so far.
 */
export class ImportLatch extends Mutex {}
