import { Module } from '@nestjs/common';
import { databaseOf } from '@weir/shared/platform/database';
import { TableEraser } from '@weir/shared/tenancy/tables';
import { SubjectLists, Judge } from '@weir/shared/store/judge';
import { MessageIndex } from '@weir/shared/store/sessions';
import { OpenImports } from '@weir/shared/store/imports';
import { SegmentCatalog } from '@weir/shared/store/catalog';
import { SegmentReader } from '@weir/shared/store/tables';
import { Appender } from './store/append/appender';
import { DraftSorter } from './store/append/draft-sorter';
import { KnownRows } from './store/append/known-rows';
import { OthersRows } from './store/append/others-rows';
import { SegmentRewriter } from './store/append/segment-rewriter';
import { SegmentWriter } from './store/append/segment-writer';
import { Senders } from './store/append/senders';
import { BrowseController } from './read/sessions/browse.controller';
import { BROWSE_PROVIDERS } from './read/sessions/providers';
import { DamageController } from './lifecycle/damage/damage.controller';
import { DAMAGE_PROVIDERS } from './lifecycle/damage/providers';
import { CaptureErasure } from './lifecycle/erasure/capture-erasure';
import { RemovalFinder } from './lifecycle/erasure/removal-finder';
import { RemovalLog } from './lifecycle/erasure/removal-log';
import { KeptTombstones } from './lifecycle/erasure/kept-tombstones';
import { RowFinder } from './lifecycle/erasure/row-finder';
import { RowRemover } from './lifecycle/erasure/row-remover';
import { SessionScrubber } from './lifecycle/erasure/session-scrubber';
import { EpisodeStore } from './intake/atif/episode-store';
import { TrajectoryImporter } from './intake/atif/trajectory-importer';
import { TrajectoryMemory } from './intake/atif/trajectory-memory';
import { FilePlaces } from './intake/files/file-places';
import { IdentityController } from './read/identity/identity.controller';
import { ImportController } from './intake/files/import.controller';
import { ImportMarks } from './intake/files/import-marks';
import { ImportPreview } from './intake/files/import-preview';
import { Importer } from './intake/files/importer';
import { Rewrites } from './intake/files/rewrites/rewrites';
import { ReaderThread } from './intake/files/reader-thread';
import { ThreadNames } from './intake/files/thread-names';
import { IngestController } from './intake/http/ingest.controller';
import { Ingester } from './intake/http/ingester';
import { Pacer } from './store/pacer';
import { ReturnedRows } from './intake/http/returned-rows';
import { MemoryBudget } from './store/memory-budget';
import { DeadLetters } from './intake/topic/dead-letters';
import { IngressController } from './intake/topic/ingress.controller';
import { IngressGaps } from './intake/topic/ingress-gaps';
import { IngressReader } from './intake/topic/ingress-reader';
import { CaptureMetrics } from './store/relay/capture-metrics';
import { QueryController } from './read/rows/query.controller';
import { RowQuery } from './read/rows/row-query';
import { SegmentOpener } from './read/rows/segment-opener';
import { QuotasController } from './read/quotas/quotas.controller';
import { Relay } from './store/relay/relay';
import { ReleaseAudit } from './lifecycle/release/release-audit';
import { ReleaseController } from './lifecycle/release/release.controller';
import { Releases } from './lifecycle/release/releases';
import { RunReplayController } from './runs/replay/replay.controller';
import { RETENTION_PROVIDERS } from './lifecycle/retention/providers';
import { RetentionController } from './lifecycle/retention/retention.controller';
import { RUN_CONTROLLERS, RUN_PROVIDERS } from './runs/providers';
import { SessionUpgrader } from './lifecycle/upgrade/session-upgrader';
import { Upgrades } from './lifecycle/upgrade/upgrades';
import { SummaryStore } from './read/usage/summary-store';
import { UsageController } from './read/usage/usage.controller';
import { UsageQuery } from './read/usage/usage-query';
import { WarmUp } from './read/usage/warm-up';

@Module({
  controllers: [
    IdentityController,
    IngestController,
    IngressController,
    ImportController,
    QueryController,
    BrowseController,
    ReleaseController,
    UsageController,
    QuotasController,
    ...RUN_CONTROLLERS,
    RetentionController,
    RunReplayController,
    DamageController,
  ],
  providers: [
    databaseOf('capture'),
    Judge,
    SubjectLists,
    MessageIndex,
    SegmentReader,
    SegmentCatalog,
    OpenImports,
    ImportMarks,
    Rewrites,
    Appender,
    DraftSorter,
    KnownRows,
    OthersRows,
    Senders,
    SegmentWriter,
    SegmentRewriter,
    SessionUpgrader,
    Upgrades,
    RemovalFinder,
    RemovalLog,
    RowRemover,
    RowFinder,
    KeptTombstones,
    SessionScrubber,
    CaptureErasure,
    TableEraser,
    Relay,
    CaptureMetrics,
    Ingester,
    ReturnedRows,
    Pacer,
    MemoryBudget,
    IngressReader,
    DeadLetters,
    IngressGaps,
    ImportPreview,
    Importer,
    FilePlaces,
    ThreadNames,
    TrajectoryImporter,
    TrajectoryMemory,
    EpisodeStore,
    ReaderThread,
    RowQuery,
    UsageQuery,
    WarmUp,
    SummaryStore,
    SegmentOpener,
    ...BROWSE_PROVIDERS,
    ...RUN_PROVIDERS,
    ...RETENTION_PROVIDERS,
    ...DAMAGE_PROVIDERS,
    Releases,
    ReleaseAudit,
  ],
})
export class CaptureModule {}
