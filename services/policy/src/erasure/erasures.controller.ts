import { Controller } from '@nestjs/common';
import type {
  ErasurePreview,
  ErasureRecord,
  ErasureResult,
  ErasureTarget,
  InputOf,
  ReplyOf,
} from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { Eraser } from './eraser';

@Controller()
export class ErasuresController {
  constructor(private readonly eraser: Eraser) {}

  @Serves('previewErasure')
  preview(@Who() caller: Caller, @Input() target: ErasureTarget): Promise<ErasurePreview> {
    return this.eraser.preview(caller, target);
  }

  @Serves('erase')
  erase(@Who() caller: Caller, @Input() { previewId, ...target }: InputOf<'erase'>): Promise<ErasureResult> {
    return this.eraser.erase(caller, target, previewId);
  }

  @Serves('listErasures')
  list(@Who() { workspace }: Caller): Promise<ReplyOf<'listErasures'>> {
    return this.eraser.list(workspace);
  }

  @Serves('previewWorkspaceErasure')
  previewWorkspace(@Input() { name }: InputOf<'previewWorkspaceErasure'>): Promise<ErasurePreview> {
    return this.eraser.previewWorkspace(name);
  }

  @Serves('eraseWorkspace')
  eraseWorkspace(@Input() { name, previewId }: InputOf<'eraseWorkspace'>): Promise<ErasureRecord> {
    return this.eraser.eraseWorkspace(name, previewId);
  }
}
