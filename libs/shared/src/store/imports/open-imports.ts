import { Injectable } from '@nestjs/common';
import { Database, MINE } from '../../platform/database';
import { DataKey } from '../../platform/sealing';

export const OPEN_IMPORT = 'open import';

/** An import that has stored some of its lines and not the rest: it is running, or it was interrupted. */
export interface OpenImport {
  key: string;
  paths: string[];
  /** Each partition's last sequence number before the import began. */
  after: number[];
  /** Set if the import records which transcripts are partly read. Otherwise any of them may be. */
  listsPartlyRead?: true;
}

/** A transcript of which only the first lines are stored. */
export interface PartlyRead {
  key: string;
  lines: number;
  sessionKeys: string[];
  /** Dropped once its sessions' facts record `partlyRead`, so that erasing those facts leaves no path behind. */
  path?: string;
}

/** Lists unfinished imports. Their rows cannot be judged yet: a later line may make a session's title private. */
@Injectable()
export class OpenImports {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
  ) {}

  async list(workspaceId: string): Promise<{ imports: OpenImport[]; transcripts: PartlyRead[] }> {
    const found = await this.database.query<{ key: string; sealed_import: Buffer }>(
      workspaceId,
      `SELECT key, sealed_import FROM capture.open_imports WHERE ${MINE}`,
    );
    const all = found.map(({ key, sealed_import }) => ({
      ...this.dataKey.unsealJson<OpenImport | PartlyRead>(workspaceId, OPEN_IMPORT, sealed_import),
      key,
    }));
    return { imports: all.filter((one) => 'paths' in one), transcripts: all.filter((one) => 'lines' in one) };
  }
}
