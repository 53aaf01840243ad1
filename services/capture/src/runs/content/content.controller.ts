import { Controller } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { GlobalContent } from './global-content';

@Controller()
export class ContentController {
  constructor(private readonly content: GlobalContent) {}

  @Serves('publishPack')
  publishPack(@Who() caller: Caller, @Input() pack: InputOf<'publishPack'>): Promise<ReplyOf<'publishPack'>> {
    return this.content.publishPack(caller, pack);
  }

  @Serves('publishManifest')
  publishManifest(
    @Who() caller: Caller,
    @Input() manifest: InputOf<'publishManifest'>,
  ): Promise<ReplyOf<'publishManifest'>> {
    return this.content.publishManifest(caller, manifest);
  }
}
