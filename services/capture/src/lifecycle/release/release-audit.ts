import { Injectable } from '@nestjs/common';
import type { AuditEntry } from '@weir/shared/contracts/api';
import { readAudit } from '@weir/shared/tenancy/audit';
import { AUDIT } from '@weir/shared/contracts/questions';
import { Database } from '@weir/shared/platform/database';
import { nameIn } from '@weir/shared/store/sessions';
import { Answers } from '@weir/shared/platform/questions';
import { Senders } from '../../store/append/senders';

export const RELEASE_STREAM = 'releases';

/** Events cannot be erased, so this holds the session's key and not its name. */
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
    private readonly senders: Senders,
    answers: Answers,
  ) {
    answers.on(AUDIT.capture, async ({ workspaceId, filter }) =>
      this.named(workspaceId, await readAudit(database, workspaceId, filter)),
    );
  }

  private async named(workspaceId: string, entries: AuditEntry[]): Promise<AuditEntry[]> {
    const keys = entries.flatMap(({ details }) => (details.sessionKey as string | undefined) ?? []);
    const facts = await this.database.transaction(workspaceId, (tx) => this.senders.readParts(tx, keys));
    return entries.map((entry) => {
      const { sessionKey, ...details } = entry.details;
      if (typeof sessionKey !== 'string') return entry;
      return { ...entry, details: { session: nameIn(sessionKey, facts), ...details } };
    });
  }
}
