import { Controller } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import { type Caller, mayAccess } from '@weir/shared/tenancy/workspaces';
import { ImportPreview } from './import-preview';
import { Importer } from './importer';

/** A transcript's path spells out its directory, which may be a private one. */
const UNNAMED = { file: '(a transcript)', reason: 'Only an admin is shown which, and why.' };

@Controller()
export class ImportController {
  constructor(
    private readonly importer: Importer,
    private readonly preview: ImportPreview,
  ) {}

  @Serves('importFiles')
  importFiles(
    @Who() caller: Caller,
    @Input() request: InputOf<'importFiles'>,
  ): Promise<ReplyOf<'importFiles'>> {
    return this.importer.import(caller, request);
  }

  @Serves('previewImport')
  previewImport(
    @Who() { workspace }: Caller,
    @Input() { paths }: InputOf<'previewImport'>,
  ): Promise<ReplyOf<'previewImport'>> {
    return this.preview.of(workspace, paths);
  }

  @Serves('importStatus')
  async importStatus(@Who() caller: Caller): Promise<ReplyOf<'importStatus'>> {
    const { running, waiting } = await this.importer.status(caller.workspace);
    return { running, waiting: mayAccess(caller, 'admin') ? waiting : waiting.map(() => UNNAMED) };
  }
}
