import type { Provider } from '@nestjs/common';
import type { AuditEntry, AuditFilter } from '../../contracts/api';
import { Database } from '../../platform/database';
import { step, Switchboard } from '../../platform/switchboard';
import { readAudit } from './read-audit';

export const AUDIT = step<{ workspaceId: string; filter: AuditFilter }, AuditEntry[]>('audit');

/** Lets a service whose events can be shown as they stand answer for its part of the audit trail. */
export const SERVES_AUDIT: Provider = {
  provide: 'audit',
  inject: [Switchboard, Database],
  useFactory: (switchboard: Switchboard, database: Database) =>
    switchboard.on(database.service, AUDIT, ({ workspaceId, filter }) =>
      readAudit(database, workspaceId, filter),
    ),
};
