/** The line cannot be judged until more has been written, so it and the rest of its file are left for a later import. */
export class LineWaits extends Error {}
