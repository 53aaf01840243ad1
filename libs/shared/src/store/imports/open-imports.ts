import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database';
import { DataKey } from '../../platform/sealing';

export const OPEN_IMPORT = 'open import';

/** An import that has stored some of its lines and not the rest: it is running, or it was interrupted. */
export interface OpenImport {
  key: string;
  paths: string[];
  /** Each partition's last sequence number before it began. */
  after: number[];
  /** Without it, nothing says which of its transcripts is partly read. */
  listsPartlyRead?: true;
}

/** A transcript of which only the first lines are stored. */
export interface PartlyRead {
  key: string;
  lines: number;
  sessionKeys: string[];
  /** Dropped once the facts of its sessions say that it is partly read, because those may be erased. */
  path?: string;
}

/** What such an import has stored cannot be judged yet: a later line may make a session's title private. */
@Injectable()
export class OpenImports {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
  ) {}

  async list(workspaceId: string): Promise<{ imports: OpenImport[]; transcripts: PartlyRead[] }> {
    const found = await this.database.query<{ key: string; sealed_import: Buffer }>(
      workspaceId,
      'SELECT key, sealed_import FROM capture.open_imports WHERE workspace_id = tenancy.tenant()',
    );
    const all = found.map(({ key, sealed_import }) => ({
      ...this.dataKey.unsealJson<OpenImport | PartlyRead>(workspaceId, OPEN_IMPORT, sealed_import),
      key,
    }));
    return { imports: all.filter((one) => 'paths' in one), transcripts: all.filter((one) => 'lines' in one) };
  }
}
