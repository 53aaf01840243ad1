import { Injectable } from '@nestjs/common';
import type { AuditEntry, AuditFilter } from '@weir/shared/contracts/api';
import { readAudit } from '@weir/shared/tenancy/audit';
import { AUDIT } from '@weir/shared/contracts/questions';
import { Database } from '@weir/shared/platform/database';
import { Answers } from '@weir/shared/platform/questions';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';

/** The exporter's part of the audit trail, with sinks by name. */
@Injectable()
export class SinkAudit {
  constructor(
    private readonly database: Database,
    private readonly sinks: SinkStore,
    answers: Answers,
  ) {
    answers.on(AUDIT.exporter, ({ workspaceId, filter }) => this.read(workspaceId, filter));
  }

  private async read(workspaceId: string, filter: AuditFilter): Promise<AuditEntry[]> {
    const entries = await readAudit(this.database, workspaceId, filter);
    const { live, removed } = await this.database.transaction(workspaceId, (tx) => this.sinks.loadIn(tx));
    const byId = new Map([...live, ...removed].map((sink) => [sink.id, sink]));
    return entries.map((entry) => {
      const { id } = (entry.details.sink ?? entry.details) as Pick<Sink, 'id'>;
      const sink = byId.get(id);
      return sink ? { ...entry, details: detailsOf(sink) } : entry;
    });
  }
}

function detailsOf({ name, kind, target, credential }: Sink): AuditEntry['details'] {
  // A webhook's path is often its secret.
  return { sink: name, kind, target: kind === 'webhook' ? new URL(target).origin : target, credential };
}
