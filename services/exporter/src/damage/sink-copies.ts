import { promisify } from 'node:util';
import { brotliCompress, constants } from 'node:zlib';
import { Injectable } from '@nestjs/common';
import type { Receipt } from '@weir/shared/contracts/api';
import { type CopyPiece, type CopyQuestion, READ_SINK_COPY } from '@weir/shared/contracts/questions';
import { lookupKey } from '@weir/shared/platform/sealing';
import { Answers } from '@weir/shared/platform/questions';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { Passes } from '../ledger/passes';
import { sizeAndHashOf } from '../sinks/destination';
import { Destinations } from '../sinks/destinations';
import { type DeliveredRow, lineOf } from '../sinks/formats/delivered-row';
import { FORMATS } from '../sinks/formats/formats';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';

/** Fits a broker's message after it has been sealed, and twice put in base64. */
const PIECE_BYTES = 400_000;
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };

/** Returns delivered rows to capture, for a repair. Only an object that matches its receipt counts. */
@Injectable()
export class SinkCopies {
  constructor(
    private readonly sinks: SinkStore,
    private readonly passes: Passes,
    private readonly destinations: Destinations,
    answers: Answers,
  ) {
    answers.on(READ_SINK_COPY, (question) => this.read(question));
  }

  private async read({
    workspace,
    partition,
    seq,
    sessionKey,
    copy,
    offset,
  }: CopyQuestion): Promise<CopyPiece | null> {
    const { live, removed } = await this.sinks.load(workspace);
    const sink = [...live, ...removed][copy];
    if (!sink) return null;
    const lines: Buffer[] = [];
    for (const { from, through, receipt } of await this.passes.ofLane({ workspace, sink, partition })) {
      if (!receipt || seq < from || seq > through) continue;
      // A sink that cannot be read counts as having no copy.
      const rows = await this.rowsOf(workspace, sink, receipt).catch(() => []);
      for (const row of rows)
        if (lookupKey(row.session) === sessionKey) lines.push(Buffer.from(`${lineOf(row)}\n`));
    }
    const packed = await promisify(brotliCompress)(Buffer.concat(lines), BROTLI);
    const end = offset + PIECE_BYTES;
    return { bytes: packed.toString('base64', offset, end), isLast: end >= packed.length };
  }

  private async rowsOf(
    workspace: Workspace,
    sink: Sink,
    { location, contentHash }: Receipt,
  ): Promise<DeliveredRow[]> {
    const object = await this.destinations.open(workspace, sink).objects?.read(location);
    return object && sizeAndHashOf([object]).contentHash === contentHash
      ? FORMATS[sink.format].decode(object)
      : [];
  }
}
