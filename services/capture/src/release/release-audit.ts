import { Injectable } from '@nestjs/common';
import type { AuditEntry } from '@weir/shared/api';
import { AUDIT, readAudit } from '@weir/shared/audit';
import { Database } from '@weir/shared/database';
import { Switchboard } from '@weir/shared/switchboard';
import { SegmentWriter } from '../append/segment-writer';

export const RELEASE_STREAM = 'releases';

/** Events cannot be erased, so it has only the key of its session. */
export interface SessionReleased {
  type: 'session-released';
  actor: string;
  sessionKey: string;
  rows: number;
  sessions: number;
}

/** Capture's part of the audit trail. It names a released session for as long as that has not been erased. */
@Injectable()
export class ReleaseAudit {
  constructor(
    private readonly database: Database,
    private readonly writer: SegmentWriter,
    switchboard: Switchboard,
  ) {
    switchboard.on('capture', AUDIT, async ({ workspaceId, filter }) =>
      this.named(workspaceId, await readAudit(database, workspaceId, filter)),
    );
  }

  private async named(workspaceId: string, entries: AuditEntry[]): Promise<AuditEntry[]> {
    const keys = entries.flatMap(({ details }) => (details.sessionKey as string | undefined) ?? []);
    const facts = await this.database.transaction(workspaceId, (tx) => this.writer.readFacts(tx, keys));
    return entries.map((entry) => {
      const { sessionKey, ...details } = entry.details;
      if (typeof sessionKey !== 'string') return entry;
      return { ...entry, details: { session: facts.get(sessionKey)?.session || null, ...details } };
    });
  }
}
