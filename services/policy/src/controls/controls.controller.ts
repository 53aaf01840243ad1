import { Controller } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { describeControls } from '@weir/shared/contracts/controls';
import { Serves } from '@weir/shared/tenancy/admission';

@Controller()
export class ControlsController {
  @Serves('listControls')
  list(): ReplyOf<'listControls'> {
    return describeControls();
  }
}
