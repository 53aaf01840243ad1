import { Controller } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { Workspaces } from './workspaces';

@Controller()
export class WorkspacesController {
  constructor(private readonly workspaces: Workspaces) {}

  @Serves('createWorkspace')
  create(
    @Who() { actor }: Caller,
    @Input() { name }: InputOf<'createWorkspace'>,
  ): Promise<ReplyOf<'createWorkspace'>> {
    return this.workspaces.create(name, actor);
  }

  @Serves('assignExporter')
  assignExporter(
    @Who() { actor }: Caller,
    @Input() input: InputOf<'assignExporter'>,
  ): Promise<ReplyOf<'assignExporter'>> {
    return this.workspaces.assignExporter(input, actor);
  }

  @Serves('listWorkspaces')
  list(): Promise<ReplyOf<'listWorkspaces'>> {
    return this.workspaces.list();
  }
}
