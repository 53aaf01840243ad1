import { Module } from '@nestjs/common';
import { Database, databaseOf } from '@weir/shared/platform/database';
import { Judge, SubjectLists } from '@weir/shared/store/judge';
import { MessageIndex } from '@weir/shared/store/sessions';
import { SegmentReader, SegmentRewriter, SegmentWriter } from '@weir/shared/store/tables';
import { Appender } from './append/appender';
import { DraftSorter } from './append/draft-sorter';
import { KnownRows } from './append/known-rows';
import { OthersRows } from './append/others-rows';
import { Senders } from './append/senders';
import { MemoryBudget } from './memory-budget';
import { Pacer } from './pacer';
import { CaptureMetrics } from './relay/capture-metrics';
import { Relay } from './relay/relay';

/** Writes rows, and keeps what is known of their sessions. */
@Module({
  providers: [
    databaseOf('capture'),
    Judge,
    SubjectLists,
    MessageIndex,
    SegmentReader,
    SegmentWriter,
    SegmentRewriter,
    Appender,
    DraftSorter,
    KnownRows,
    OthersRows,
    Senders,
    MemoryBudget,
    Pacer,
    CaptureMetrics,
    Relay,
  ],
  exports: [
    Database,
    Judge,
    SegmentReader,
    SegmentWriter,
    SegmentRewriter,
    Appender,
    KnownRows,
    Senders,
    MemoryBudget,
    Pacer,
  ],
})
export class StoreModule {}
