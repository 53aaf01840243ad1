import { Controller } from '@nestjs/common';
import type { ExportPosition, ExportResult, InputOf, Receipt } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { Passes } from '../ledger/passes';
import { RunExports } from '../runs/run-exports';
import { Exports } from './exports';

@Controller()
export class ExportsController {
  constructor(
    private readonly exports: Exports,
    private readonly runs: RunExports,
    private readonly passes: Passes,
  ) {}

  @Serves('showExportPosition')
  position(@Who() { workspace }: Caller): Promise<ExportPosition> {
    return this.passes.position(workspace);
  }

  @Serves('exportRows')
  export(@Who() { workspace }: Caller, @Input() request: InputOf<'exportRows'>): Promise<ExportResult> {
    return this.exports.export(workspace, request);
  }

  @Serves('exportRun')
  exportRun(@Who() { workspace }: Caller, @Input() request: InputOf<'exportRun'>): Promise<Receipt> {
    return this.runs.export(workspace, request);
  }

  @Serves('backfillSink')
  backfill(@Who() { workspace }: Caller, @Input() request: InputOf<'backfillSink'>): Promise<ExportResult> {
    return this.exports.backfill(workspace, request);
  }
}
