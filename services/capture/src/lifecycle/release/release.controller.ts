import { Controller } from '@nestjs/common';
import type { InputOf, ReleasePreview, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { Releases } from './releases';

@Controller()
export class ReleaseController {
  constructor(private readonly releases: Releases) {}

  @Serves('previewRelease')
  preview(@Who() caller: Caller, @Input() { id }: InputOf<'previewRelease'>): Promise<ReleasePreview> {
    return this.releases.preview(caller, id);
  }

  @Serves('releaseSession')
  release(
    @Who() caller: Caller,
    @Input() request: InputOf<'releaseSession'>,
  ): Promise<ReplyOf<'releaseSession'>> {
    return this.releases.release(caller, request);
  }
}
