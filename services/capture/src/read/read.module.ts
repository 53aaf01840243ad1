import { Module } from '@nestjs/common';
import { SegmentCatalog } from '@weir/shared/store/catalog';
import { StoreModule } from '../store/store.module';
import { IdentityController } from './identity/identity.controller';
import { QuotasController } from './quotas/quotas.controller';
import { QueryController } from './rows/query.controller';
import { RowQuery } from './rows/row-query';
import { SegmentOpener } from './rows/segment-opener';
import { BrowseController } from './sessions/browse.controller';
import { DirectoryList } from './sessions/directory-list';
import { SessionLister } from './sessions/session-list';
import { SessionReader } from './sessions/session-reader';
import { SessionSpans } from './sessions/session-spans';
import { SessionSummaries } from './sessions/session-summaries';
import { SummaryStore } from './usage/summary-store';
import { UsageQuery } from './usage/usage-query';
import { UsageController } from './usage/usage.controller';
import { WarmUp } from './usage/warm-up';

/** Answers queries on stored rows, under the current rules. */
@Module({
  imports: [StoreModule],
  controllers: [IdentityController, QuotasController, QueryController, BrowseController, UsageController],
  providers: [
    SegmentCatalog,
    RowQuery,
    SegmentOpener,
    DirectoryList,
    SessionLister,
    SessionReader,
    SessionSpans,
    SessionSummaries,
    SummaryStore,
    UsageQuery,
    WarmUp,
  ],
  exports: [RowQuery, SegmentOpener],
})
export class ReadModule {}
