import type { Migration } from '@weir/shared/platform/database';
import { CreateVault } from './migrations/create-vault';

export { MasterKeys } from './keys/master-keys';
export { VaultModule } from './vault.module';
export const vaultMigrations: Migration[] = [CreateVault];
