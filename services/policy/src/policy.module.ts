import { Global, Module } from '@nestjs/common';
import { SERVES_AUDIT } from '@weir/shared/tenancy/audit';
import { databaseOf } from '@weir/shared/platform/database';
import { PolicyQuestions } from '@weir/shared/contracts/privacy';
import { AuditController } from './audit/audit.controller';
import { ControlsController } from './controls/controls.controller';
import { ErasuresController } from './erasure/erasures.controller';
import { ERASURE_PROVIDERS } from './erasure/providers';
import { Fence } from './fence/fence';
import { PolicyStore } from './rules/policy-store';
import { RuleBook } from './rules/rule-book';
import { RulesController } from './rules/rules.controller';
import { KeptErasures } from './safeguards/kept-erasures';
import { SafeguardKeeper } from './safeguards/safeguard-keeper';
import { SafeguardRestorer } from './safeguards/safeguard-restorer';
import { SafeguardsController } from './safeguards/safeguards.controller';
import { SignIns } from './tokens/sign-ins';
import { SignInsController } from './tokens/sign-ins.controller';
import { Tokens } from './tokens/tokens';
import { TokensController } from './tokens/tokens.controller';
import { DirectoryAnswers } from './verdicts/directory-answers';
import { PolicyAnswers } from './verdicts/policy-answers';
import { Resolving } from './verdicts/resolving';
import { SightingStore } from './verdicts/sighting-store';
import { Workspaces } from './workspaces/workspaces';
import { QuotaAdminController } from './workspaces/quota-admin.controller';
import { WorkspacesController } from './workspaces/workspaces.controller';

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
    { provide: PolicyQuestions, useClass: PolicyAnswers },
    DirectoryAnswers,
    PolicyStore,
    RuleBook,
    Fence,
    Resolving,
    SightingStore,
    Tokens,
    SignIns,
    Workspaces,
    KeptErasures,
    SafeguardKeeper,
    SafeguardRestorer,
    ...ERASURE_PROVIDERS,
    SERVES_AUDIT,
  ],
  exports: [PolicyQuestions],
})
export class PolicyModule {}
