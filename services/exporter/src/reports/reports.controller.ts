import { Controller } from '@nestjs/common';
import type { InputOf, Preview, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { Deliveries } from './deliveries';
import { HeldReport } from './held-report';
import { Previews } from './previews';
import { StatusReport } from './status-report';

@Controller()
export class ReportsController {
  constructor(
    private readonly previews: Previews,
    private readonly report: StatusReport,
    private readonly deliveries: Deliveries,
    private readonly held: HeldReport,
  ) {}

  @Serves('previewSink')
  preview(@Who() { workspace }: Caller, @Input() { name }: InputOf<'previewSink'>): Promise<Preview> {
    return this.previews.preview(workspace, name);
  }

  @Serves('previewBackfill')
  previewBackfill(
    @Who() { workspace }: Caller,
    @Input() { name, ...backfill }: InputOf<'previewBackfill'>,
  ): Promise<Preview> {
    return this.previews.preview(workspace, name, backfill);
  }

  @Serves('listDeliveries')
  listDeliveries(
    @Who() { workspace }: Caller,
    @Input() query: InputOf<'listDeliveries'>,
  ): Promise<ReplyOf<'listDeliveries'>> {
    return this.deliveries.list(workspace, query);
  }

  @Serves('countHeld')
  countHeld(@Who() { workspace }: Caller): Promise<ReplyOf<'countHeld'>> {
    return this.held.of(workspace);
  }

  @Serves('status')
  status(@Who() caller: Caller): Promise<ReplyOf<'status'>> {
    return this.report.of(caller);
  }
}
