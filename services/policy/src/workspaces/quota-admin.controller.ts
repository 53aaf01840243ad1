import { Controller } from '@nestjs/common';
import type { InputOf, Limits } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import { Notices } from '@weir/shared/platform/notices';
import { limitsOf } from '@weir/shared/tenancy/quotas';
import { Settings } from '@weir/shared/platform/settings';
import { type Caller, findWorkspace, noSuchWorkspace } from '@weir/shared/tenancy/workspaces';
import { type Workspace } from '@weir/shared/contracts/workspace';

type QuotasSet = { type: 'quotas-set'; actor: string } & Omit<InputOf<'setQuotas'>, 'name'>;

@Controller()
export class QuotaAdminController {
  private readonly events = new EventStore<QuotasSet>('policy');

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly notices: Notices,
  ) {}

  /** A quota that is left out stays as it is. */
  @Serves('setQuotas')
  async set(@Who() { actor }: Caller, @Input() { name, ...given }: InputOf<'setQuotas'>): Promise<Limits> {
    const workspace = await findWorkspace(this.database, name);
    if (!workspace) throw noSuchWorkspace();
    const defaulted = (['rate', 'size'] as const).filter((quota) => given[quota] === 'default');
    const limits = await this.database.transaction(workspace.id, async (tx) => {
      const [changed] = await tx.query<Pick<Workspace, 'quotas'>>(
        'UPDATE tenancy.workspaces SET quotas = (quotas || $1) - $2::text[] WHERE id = tenancy.tenant() RETURNING quotas',
        [JSON.stringify(given), defaulted],
      );
      await this.events.append(tx, 'workspace', [{ type: 'quotas-set', actor, ...given }]);
      return limitsOf({ ...workspace, ...changed }, this.settings.quotas);
    });
    this.notices.announce({ about: 'workspaces' });
    return limits;
  }
}
