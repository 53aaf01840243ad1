import { Controller } from '@nestjs/common';
import type {
  ErasurePreview,
  ErasureRecord,
  ErasureResult,
  ErasureTarget,
  InputOf,
  ReplyOf,
} from '@weir/shared/api';
import { Input, Serves, Who } from '@weir/shared/http';
import type { Caller } from '@weir/shared/tenancy';
import { Eraser } from './eraser';
import { ErasureStore } from './erasure-store';

@Controller()
export class ErasuresController {
  constructor(
    private readonly eraser: Eraser,
    private readonly erasures: ErasureStore,
  ) {}

  @Serves('previewErasure')
  preview(@Who() caller: Caller, @Input() target: ErasureTarget): Promise<ErasurePreview> {
    return this.eraser.preview(caller, target);
  }

  @Serves('erase')
  erase(@Who() caller: Caller, @Input() target: ErasureTarget): Promise<ErasureResult> {
    return this.eraser.erase(caller, target);
  }

  @Serves('listErasures')
  list(@Who() { workspace }: Caller): Promise<ReplyOf<'listErasures'>> {
    return this.erasures.list(workspace.id);
  }

  @Serves('previewWorkspaceErasure')
  previewWorkspace(@Input() { name }: InputOf<'previewWorkspaceErasure'>): Promise<ErasureRecord> {
    return this.eraser.previewWorkspace(name);
  }

  @Serves('eraseWorkspace')
  eraseWorkspace(@Input() { name }: InputOf<'eraseWorkspace'>): Promise<ErasureRecord> {
    return this.eraser.eraseWorkspace(name);
  }
}
