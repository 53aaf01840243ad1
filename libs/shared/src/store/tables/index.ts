export * from './removal-log';
export * from './segment-entries';
// Not the table's own columns and rows, which only the store may know.
export {
  type AbsentSegment,
  openChosen,
  partitionOf,
  rowsStream,
  type SealedSegment,
  type SegmentRange,
  type StoredSegment,
} from './segment-heads';
export * from './segment-reader';
export * from './segment-rewriter';
export * from './segment-writer';
export * from './session-segments';
export * from './summaries';
export * from './table-log';
export * from './unpublished';
