import type { AuditEntry, AuditFilter } from '../api';
import { questionForEach } from './question';

export const AUDIT = questionForEach<{ workspaceId: string; filter: AuditFilter }, AuditEntry[]>('audit');
