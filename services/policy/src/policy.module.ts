import { Global, Module } from '@nestjs/common';
import { SERVES_AUDIT } from '@weir/shared/tenancy/audit';
import { databaseOf } from '@weir/shared/platform/database';
import { AuditController } from './audit/audit.controller';
import { ControlsController } from './controls/controls.controller';
import { ErasuresController } from './erasure/erasures.controller';
import { ERASURE_PROVIDERS } from './erasure/providers';
import { Fence } from './rules/fence';
import { PolicyStore } from './rules/policy-store';
import { RuleEditor } from './rules/rule-editor';
import { RulesController } from './rules/rules.controller';
import { KeptErasures } from './safeguards/kept-erasures';
import { SafeguardKeeper } from './safeguards/safeguard-keeper';
import { SafeguardRestorer } from './restore/safeguard-restorer';
import { SafeguardsController } from './safeguards/safeguards.controller';
import { SignIns } from './tokens/sign-ins';
import { SignInsController } from './tokens/sign-ins.controller';
import { AccessTokens } from './tokens/tokens';
import { TokensController } from './tokens/tokens.controller';
import { PolicyAnswers } from './rules/policy-answers';
import { Resolvers } from './verdicts/resolvers';
import { SightingStore } from './verdicts/sighting-store';
import { Workspaces } from './workspaces/workspaces';
import { QuotaAdminController } from './workspaces/quota-admin.controller';
import { WorkspacesController } from './workspaces/workspaces.controller';

// NestJS starts a global module first: the safeguards must be restored before another service does anything.
@Global()
@Module({
  controllers: [
    RulesController,
    TokensController,
    SignInsController,
    WorkspacesController,
    QuotaAdminController,
    ErasuresController,
    ControlsController,
    AuditController,
    SafeguardsController,
  ],
  providers: [
    databaseOf('policy'),
    PolicyAnswers,
    PolicyStore,
    RuleEditor,
    Fence,
    Resolvers,
    SightingStore,
    AccessTokens,
    SignIns,
    Workspaces,
    KeptErasures,
    SafeguardKeeper,
    SafeguardRestorer,
    ...ERASURE_PROVIDERS,
    SERVES_AUDIT,
  ],
})
export class PolicyModule {}
