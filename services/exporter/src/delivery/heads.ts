import { Injectable } from '@nestjs/common';
import { ImportLatch } from '@weir/shared/store/imports';
import { SegmentReader } from '@weir/shared/store/tables';
import type { Workspace } from '@weir/shared/contracts/workspace';

@Injectable()
export class Heads {
  constructor(
    private readonly segments: SegmentReader,
    private readonly latch: ImportLatch,
  ) {}

  /** How far each partition may be delivered: to its end, once no import is half-way. */
  deliverable(workspace: Workspace): Promise<number[]> {
    return this.latch.runExclusive(() => this.segments.heads(workspace));
  }
}
