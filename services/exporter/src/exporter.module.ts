import { Module } from '@nestjs/common';
import { databaseOf } from '@weir/shared/platform/database';
import { TableEraser } from '@weir/shared/tenancy/tables';
import { SubjectLists, Judge } from '@weir/shared/store/judge';
import { MessageIndex } from '@weir/shared/store/sessions';
import { OpenImports } from '@weir/shared/store/imports';
import { SegmentCatalog } from '@weir/shared/store/catalog';
import { SegmentReader } from '@weir/shared/store/tables';
import { Assignments } from './assignment/assignments';
import { LagController } from './assignment/lag.controller';
import { Unserved } from './assignment/unserved';
import { SinkAudit } from './audit/sink-audit';
import { Supervisor } from './background/supervisor';
import { GapsController } from './damage/gaps.controller';
import { SinkCopies } from './damage/sink-copies';
import { Deliverer } from './delivery/deliverer';
import { Drainer } from './delivery/drainer';
import { Exports } from './exports/exports';
import { ExportsController } from './exports/exports.controller';
import { RuleLeases } from './delivery/rule-leases';
import { Heads } from './delivery/heads';
import { CopyFinder } from './erasure/copy-finder';
import { ExporterErasure } from './erasure/exporter-erasure';
import { Gate } from './gate/gate';
import { Pager } from './gate/pager';
import { Claims } from './ledger/claims';
import { Ledger } from './ledger/ledger';
import { Lag } from './metrics/lag';
import { SinkMetrics } from './metrics/sink-metrics';
import { Passes } from './ledger/passes';
import { ReceiptList } from './receipts/receipt-list';
import { Receipts } from './receipts/receipts';
import { ReceiptsController } from './receipts/receipts.controller';
import { ObjectWriter } from './repair/object-writer';
import { ObjectRepairs } from './repair/object-repairs';
import { RowRepair } from './repair/row-repair';
import { RunRepair } from './repair/run-repair';
import { ReplayController } from './replay/replay.controller';
import { Deliveries } from './reports/deliveries';
import { HeldReport } from './reports/held-report';
import { Previews } from './reports/previews';
import { ReportsController } from './reports/reports.controller';
import { StatusReport } from './reports/status-report';
import { FormerFolders } from './restore/former-folders';
import { FoundRows } from './restore/found-rows';
import { KeptSinks } from './restore/kept-sinks';
import { Reconciler } from './reconcile/reconciler';
import { RestoreController } from './reconcile/restore.controller';
import { RowReturn } from './reconcile/row-return';
import { DeliveryAnswers } from './retention/delivery-answers';
import { RunExports } from './runs/run-exports';
import { RunLedger } from './runs/run-ledger';
import { RunReader } from './runs/run-reader';
import { Destinations } from './sinks/destinations';
import { Drives } from './sinks/drives';
import { SinkAdmin } from './sink-admin/sink-admin';
import { SinkStore } from './sinks/sink-store';
import { SinksController } from './sink-admin/sinks.controller';

@Module({
  controllers: [
    SinksController,
    ExportsController,
    ReceiptsController,
    GapsController,
    RestoreController,
    ReportsController,
    ReplayController,
    LagController,
  ],
  providers: [
    databaseOf('exporter'),
    Judge,
    SubjectLists,
    SegmentCatalog,
    MessageIndex,
    SegmentReader,
    OpenImports,
    Gate,
    Pager,
    CopyFinder,
    ExporterErasure,
    TableEraser,
    Claims,
    Ledger,
    RuleLeases,
    Deliverer,
    FoundRows,
    Reconciler,
    FormerFolders,
    KeptSinks,
    RowReturn,
    RunLedger,
    RunReader,
    RunExports,
    Drainer,
    Heads,
    Exports,
    Supervisor,
    Assignments,
    Unserved,
    Destinations,
    Drives,
    SinkStore,
    SinkAdmin,
    Lag,
    SinkMetrics,
    Passes,
    Receipts,
    ReceiptList,
    ObjectWriter,
    RowRepair,
    RunRepair,
    ObjectRepairs,
    Previews,
    HeldReport,
    Deliveries,
    StatusReport,
    SinkAudit,
    SinkCopies,
    DeliveryAnswers,
  ],
})
export class ExporterModule {}
