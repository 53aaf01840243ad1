import { Module } from '@nestjs/common';
import { databaseOf } from '@weir/shared/database';
import { TableEraser } from '@weir/shared/erasure';
import {
  Dockets,
  Judge,
  MessageIndex,
  OpenImports,
  SegmentCatalog,
  SegmentReader,
} from '@weir/shared/row-store';
import { Appender } from './append/appender';
import { DraftSorter } from './append/draft-sorter';
import { KnownRows } from './append/known-rows';
import { OthersRows } from './append/others-rows';
import { SegmentRewriter } from './append/segment-rewriter';
import { SegmentWriter } from './append/segment-writer';
import { Senders } from './append/senders';
import { BrowseController } from './browse/browse.controller';
import { BROWSE_PROVIDERS } from './browse/providers';
import { DamageController } from './damage/damage.controller';
import { DAMAGE_PROVIDERS } from './damage/providers';
import { CaptureErasure } from './erasure/capture-erasure';
import { RemovalFinder } from './erasure/removal-finder';
import { RemovalLog } from './erasure/removal-log';
import { KeptTombstones } from './erasure/kept-tombstones';
import { RowFinder } from './erasure/row-finder';
import { RowRemover } from './erasure/row-remover';
import { SessionScrubber } from './erasure/session-scrubber';
import { EpisodeStore } from './atif/episode-store';
import { TrajectoryImporter } from './atif/trajectory-importer';
import { TrajectoryMemory } from './atif/trajectory-memory';
import { FilePlaces } from './import/file-places';
import { IdentityController } from './identity/identity.controller';
import { ImportController } from './import/import.controller';
import { ImportMarks } from './import/import-marks';
import { ImportPreview } from './import/import-preview';
import { Importer } from './import/importer';
import { Rewrites } from './import/rewrites/rewrites';
import { ReaderThread } from './import/reader-thread';
import { ThreadNames } from './import/thread-names';
import { IngestController } from './ingest/ingest.controller';
import { Ingester } from './ingest/ingester';
import { Pacer } from './ingest/pacer';
import { ReturnedRows } from './ingest/returned-rows';
import { Room } from './ingest/room';
import { DeadLetters } from './ingress/dead-letters';
import { IngressController } from './ingress/ingress.controller';
import { IngressGaps } from './ingress/ingress-gaps';
import { IngressReader } from './ingress/ingress-reader';
import { CaptureMetrics } from './metrics/capture-metrics';
import { QueryController } from './query/query.controller';
import { RowQuery } from './query/row-query';
import { SegmentOpener } from './query/segment-opener';
import { QuotasController } from './quotas/quotas.controller';
import { Relay } from './relay/relay';
import { ReleaseAudit } from './release/release-audit';
import { ReleaseController } from './release/release.controller';
import { Releases } from './release/releases';
import { ReplayController } from './replay/replay.controller';
import { RETENTION_PROVIDERS } from './retention/providers';
import { RetentionController } from './retention/retention.controller';
import { RUN_CONTROLLERS, RUN_PROVIDERS } from './runs/providers';
import { SessionUpgrader } from './upgrade/session-upgrader';
import { Upgrades } from './upgrade/upgrades';
import { SummaryStore } from './usage/summary-store';
import { UsageController } from './usage/usage.controller';
import { UsageQuery } from './usage/usage-query';
import { WarmUp } from './usage/warm-up';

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
    ReplayController,
    DamageController,
  ],
  providers: [
    databaseOf('capture'),
    Judge,
    Dockets,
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
    Room,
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
