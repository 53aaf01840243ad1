import { Controller, Get, Param } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import { Settings } from '@weir/shared/platform/settings';
import { checkExporterAnswersFor, findWorkspaceById, noSuchWorkspace } from '@weir/shared/tenancy/workspaces';
import { Lag } from '../metrics/lag';

/** For an autoscaler, which has no token. The workspace's id cannot be guessed, and the answer is one number. */
@Controller()
export class LagController {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly lags: Lag,
  ) {}

  @Get('/metrics/lag/:id')
  async lag(@Param('id') id: string): Promise<{ lag: number }> {
    const workspace = await findWorkspaceById(this.database, id);
    if (!workspace) throw noSuchWorkspace();
    checkExporterAnswersFor(this.settings, workspace);
    const active = (await this.lags.of(workspace)).filter(({ sink }) => !sink.paused);
    return { lag: active.reduce((sum, { segments }) => sum + segments, 0) };
  }
}
