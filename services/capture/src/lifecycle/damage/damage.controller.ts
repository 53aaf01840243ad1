import { Controller } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import { Problem } from '@weir/shared/contracts/problems';
import { type Caller, mayAccess } from '@weir/shared/tenancy/workspaces';
import { refuseRelative } from '../../read/rows/row-query';
import { Upgrades } from '../upgrade/upgrades';
import { DamageNotes } from '@weir/shared/store/repair';
import { Repairs } from './repairs';
import { StoreChecker } from './store-checker';

@Controller()
export class DamageController {
  constructor(
    private readonly notes: DamageNotes,
    private readonly checker: StoreChecker,
    private readonly repairs: Repairs,
    private readonly upgrades: Upgrades,
  ) {}

  @Serves('listDamage')
  async list(@Who() caller: Caller): Promise<ReplyOf<'listDamage'>> {
    const { id } = caller.workspace;
    return this.notes.describe(id, await this.notes.list(id), mayAccess(caller, 'admin'));
  }

  @Serves('checkStore')
  check(
    @Who() { workspace }: Caller,
    @Input() { after }: InputOf<'checkStore'>,
  ): Promise<ReplyOf<'checkStore'>> {
    return this.checker.check(workspace, after);
  }

  @Serves('repairStore')
  repair(@Who() caller: Caller, @Input() { paths }: InputOf<'repairStore'>): Promise<ReplyOf<'repairStore'>> {
    if (paths.length > 0 && !mayAccess(caller, 'operator'))
      throw new Problem(403, 'forbidden', "Only the operator may have this machine's files read.");
    paths.forEach(refuseRelative);
    return this.repairs.repair(caller, paths).finally(() => this.upgrades.resume(caller.workspace));
  }

  @Serves('discardLost')
  discard(
    @Who() caller: Caller,
    @Input() { segments }: InputOf<'discardLost'>,
  ): Promise<ReplyOf<'discardLost'>> {
    return this.repairs.discard(caller, segments).finally(() => this.upgrades.resume(caller.workspace));
  }
}
