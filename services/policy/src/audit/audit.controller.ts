import { Controller } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { mergeAudit } from '@weir/shared/tenancy/audit';
import { AUDIT } from '@weir/shared/contracts/questions';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import { SERVICES } from '@weir/shared/contracts/routes';
import { Questions } from '@weir/shared/platform/questions';
import type { Caller } from '@weir/shared/tenancy/workspaces';

@Controller()
export class AuditController {
  constructor(private readonly questions: Questions) {}

  /** Fails if any service does not answer, because an incomplete audit trail would mislead. */
  @Serves('listAudit')
  async list(
    @Who() { workspace }: Caller,
    @Input() filter: InputOf<'listAudit'>,
  ): Promise<ReplyOf<'listAudit'>> {
    const services = filter.service ? [filter.service] : SERVICES;
    const parts = await Promise.all(
      services.map((service) => this.questions.ask(AUDIT[service], { workspaceId: workspace.id, filter })),
    );
    return mergeAudit(parts.flat(), filter.limit);
  }
}
