import { Controller } from '@nestjs/common';
import { describeControls, type ReplyOf } from '@weir/shared/contracts/api';
import { Serves } from '@weir/shared/tenancy/admission';

@Controller()
export class ControlsController {
  @Serves('listControls')
  list(): ReplyOf<'listControls'> {
    return describeControls();
  }
}
