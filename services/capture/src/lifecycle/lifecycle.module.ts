import { Module } from '@nestjs/common';
import { TableEraser } from '@weir/shared/tenancy/tables';
import { StoreModule } from '../store/store.module';
import { ReadModule } from '../read/read.module';
import { IntakeModule } from '../intake/intake.module';
import { DamageNotes, ErrorCorrector } from '@weir/shared/store/repair';
import { DamageController } from './damage/damage.controller';
import { DamagedRemover } from './damage/damaged-remover';
import { Repairs } from './damage/repairs';
import { RowSources } from './damage/row-sources';
import { SegmentRestorer } from './damage/segment-restorer';
import { SessionRebuilder } from './damage/session-rebuilder';
import { StoreChecker } from './damage/store-checker';
import { CaptureErasure } from './erasure/capture-erasure';
import { DamageFinder } from './erasure/damage-finder';
import { KeptTombstones } from './erasure/kept-tombstones';
import { RemovalFinder } from './erasure/removal-finder';
import { RemovalLog } from '@weir/shared/store/tables';
import { RowFinder } from './erasure/row-finder';
import { RowRemover } from './erasure/row-remover';
import { SessionScrubber } from './erasure/session-scrubber';
import { ReleaseAudit } from './release/release-audit';
import { ReleaseController } from './release/release.controller';
import { Releases } from './release/releases';
import { LimitStore } from './retention/limit-store';
import { RetentionTask } from './retention/retention-task';
import { RetentionController } from './retention/retention.controller';
import { Retention } from './retention/retention';
import { RowExpiry } from './retention/row-expiry';
import { RunExpiry } from './retention/run-expiry';
import { Sweepers } from './retention/sweepers';
import { TrustedClock } from './retention/trusted-clock';
import { SessionUpgrader } from './upgrade/session-upgrader';
import { Upgrades } from './upgrade/upgrades';

/** Changes what is stored: upgrade, repair, erasure, retention and release. */
@Module({
  imports: [StoreModule, ReadModule, IntakeModule],
  controllers: [DamageController, ReleaseController, RetentionController],
  providers: [
    TableEraser,
    DamageNotes,
    DamagedRemover,
    ErrorCorrector,
    Repairs,
    RowSources,
    SegmentRestorer,
    SessionRebuilder,
    StoreChecker,
    CaptureErasure,
    DamageFinder,
    KeptTombstones,
    RemovalFinder,
    RemovalLog,
    RowFinder,
    RowRemover,
    SessionScrubber,
    ReleaseAudit,
    Releases,
    LimitStore,
    RetentionTask,
    Retention,
    RowExpiry,
    RunExpiry,
    Sweepers,
    TrustedClock,
    SessionUpgrader,
    Upgrades,
  ],
})
export class LifecycleModule {}
