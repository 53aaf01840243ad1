import { withDatabase } from './upkeep';

export interface Migrated {
  applied: string[];
  undone: string[];
}

export function migrate({ home, down }: { home?: string; down: boolean }): Promise<Migrated> {
  return withDatabase(home, async (connection) => {
    const undone = down ? await connection.undoMigration() : undefined;
    const applied = down ? [] : await connection.migrate();
    return { applied, undone: undone ? [undone] : [] };
  });
}
