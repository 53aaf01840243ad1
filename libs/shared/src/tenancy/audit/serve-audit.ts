import type { Provider } from '@nestjs/common';
import { Database } from '../../platform/database';
import { Answers } from '../../platform/questions';
import { readAudit } from './read-audit';
import { AUDIT } from '../../contracts/questions';

/** Answers audit questions for a service whose events can be shown as they are stored. */
export const SERVES_AUDIT: Provider = {
  provide: 'audit',
  inject: [Answers, Database],
  useFactory: (answers: Answers, database: Database) =>
    answers.on(AUDIT[database.service], ({ workspaceId, filter }) =>
      readAudit(database, workspaceId, filter),
    ),
};
