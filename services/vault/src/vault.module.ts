import { Global, Module } from '@nestjs/common';
import { SERVES_AUDIT } from '@weir/shared/tenancy/audit';
import { databaseOf } from '@weir/shared/platform/database';
import { TableEraser } from '@weir/shared/tenancy/tables';
import { VaultCalls } from '@weir/shared/platform/vault';
import { Calls } from './calls/calls';
import { RemoteCallController } from './calls/remote-call.controller';
import { CredentialAdmin } from './credentials/credential-admin';
import { CredentialsController } from './credentials/credentials.controller';
import { Uses } from './credentials/uses';
import { Rewrap } from './credentials/rewrap';
import { RewrapController } from './credentials/rewrap.controller';
import { ProxyController } from './proxy/proxy.controller';

@Global()
@Module({
  controllers: [CredentialsController, RewrapController, ProxyController, RemoteCallController],
  providers: [
    databaseOf('vault'),
    { provide: VaultCalls, useExisting: Calls },
    Calls,
    CredentialAdmin,
    Rewrap,
    Uses,
    TableEraser,
    SERVES_AUDIT,
  ],
  exports: [VaultCalls],
})
export class VaultModule {}
