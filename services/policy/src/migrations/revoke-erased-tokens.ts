import { inEachWorkspace } from '@weir/shared/platform/database';
import { ERASED_ACTOR } from '@weir/shared/tenancy/workspaces';
import type { MigrationInterface, QueryRunner } from 'typeorm';

/** The erasure of an actor used to leave their tokens working, with the name sealed under each token. */
export class RevokeErasedTokens implements MigrationInterface {
  readonly name = 'RevokeErasedTokens1799090702000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      inEachWorkspace(`
        UPDATE tenancy.tokens SET revoked_at = now()
        WHERE workspace_id = workspace AND revoked_at IS NULL AND (actor = '${ERASED_ACTOR}' OR parent_id IN (
          SELECT id FROM tenancy.tokens WHERE workspace_id = workspace AND actor = '${ERASED_ACTOR}'));
        UPDATE tenancy.tokens SET sealed_actor = NULL WHERE workspace_id = workspace`),
    );
  }

  /** The tokens stay revoked. */
  async down(): Promise<void> {}
}
