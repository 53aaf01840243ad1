import { Controller } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { Serves, Who } from '@weir/shared/tenancy/admission';
import { Settings } from '@weir/shared/platform/settings';
import type { Caller } from '@weir/shared/tenancy/workspaces';

/** Lives in capture, which serves the console, so that the console can open and report it when policy is down. */
@Controller()
export class IdentityController {
  constructor(private readonly settings: Settings) {}

  @Serves('whoAmI')
  show(@Who() { workspace, role, actor }: Caller): ReplyOf<'whoAmI'> {
    const { mode, deliversInBackground } = this.settings;
    return {
      workspace: workspace.name,
      role: role === 'operator' || role === 'admin' ? role : 'read',
      actor,
      embedded: mode === 'embedded',
      deliversInBackground,
    };
  }
}
