import { Controller } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { Serves, Who } from '@weir/shared/tenancy/admission';
import { Settings } from '@weir/shared/platform/settings';
import type { Caller } from '@weir/shared/tenancy/workspaces';

/** In the service that serves the console, which must open while policy is down in order to say so. */
@Controller()
export class IdentityController {
  constructor(private readonly settings: Settings) {}

  @Serves('whoAmI')
  show(@Who() { workspace, role, actor }: Caller): ReplyOf<'whoAmI'> {
    const { machine, deliversInBackground } = this.settings;
    return {
      workspace: workspace.name,
      role: role === 'operator' || role === 'admin' ? role : 'read',
      actor,
      embedded: machine !== undefined,
      deliversInBackground,
    };
  }
}
