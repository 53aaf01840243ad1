import { Injectable } from '@nestjs/common';
import type { ExportResult, InputOf, ReasonCounts, SinkFailure } from '@weir/shared/contracts/api';
import { RELEASABLE_REASONS } from '@weir/shared/contracts/privacy';
import { asProblem } from '@weir/shared/contracts/problems';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { Supervisor } from '../background/supervisor';
import { damagedRows, owedBy } from '../ledger/gaps';
import { Ledger, SinkPaused } from '../ledger/ledger';
import { addReasons, countOf, lanesOf } from '../ledger/pass';
import { Passes } from '../ledger/passes';
import { HeldReport } from '../reports/held-report';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { type DrainOptions, Drainer, type PassResult } from '../delivery/drainer';
import { Heads } from '../delivery/heads';

/** Deliveries that someone asked for and waits for. */
@Injectable()
export class Exports {
  constructor(
    private readonly sinks: SinkStore,
    private readonly drainer: Drainer,
    private readonly heads: Heads,
    private readonly ledger: Ledger,
    private readonly passes: Passes,
    private readonly supervisor: Supervisor,
    private readonly held: HeldReport,
  ) {}

  async export(
    workspace: Workspace,
    { sink: name, since, after }: InputOf<'exportRows'>,
  ): Promise<ExportResult> {
    const start = after ?? since ?? (await this.passes.position(workspace));
    const all = await this.sinks.namedOrAll(workspace, name);
    // Only a pause that someone chose may be skipped. A held sink must be reported as failed.
    const leftOut = all.filter(({ paused, heldSince }) => paused && !heldSince && name === undefined);
    const sinks = all.filter((sink) => !leftOut.includes(sink));
    const heads = await this.heads.deliverable(workspace);
    const late: PassResult[] = [];
    const onPassed = (one: PassResult): unknown => one.isLate && late.push(one);
    const failures = await Promise.all(
      sinks.map(async (sink) => {
        const failed = await this.drainAll(workspace, sink, (at) => ({ through: heads[at]!, onPassed }));
        const owed = failed.length > 0 ? [] : owedBy(await this.ledger.watermarks(workspace, sink));
        return owed.length > 0 ? [failureOf(sink, damagedRows(owed.map(({ segment }) => segment)))] : failed;
      }),
    );
    // From the ledger, because the background may have delivered some of it first.
    const passed = await (typeof start === 'string'
      ? this.passes.since(workspace, sinks, start)
      : this.passes.after(workspace, sinks, start));
    return this.withHeld(workspace, resultOf([...late, ...passed], failures.flat(), leftOut));
  }

  async backfill(
    workspace: Workspace,
    { name, ...backfill }: InputOf<'backfillSink'>,
  ): Promise<ExportResult> {
    const sink = await this.sinks.named(workspace, name);
    const watermarks = await this.ledger.watermarks(workspace, sink);
    const passed: PassResult[] = [];
    const failures = await this.drainAll(workspace, sink, (at) => ({
      through: watermarks[at]!.seq,
      backfill,
      onPassed: (one) => passed.push(one),
    }));
    return this.withHeld(workspace, resultOf(passed, failures, []));
  }

  /** The rows have been delivered, so a count that fails is only left out. */
  private async withHeld(workspace: Workspace, result: ExportResult): Promise<ExportResult> {
    if (!RELEASABLE_REASONS.some((reason) => result.withheldBy[reason])) return result;
    return { ...result, held: await this.held.of(workspace).catch(() => undefined) };
  }

  /** Tries at once, whatever the sink's breaker says. */
  private async drainAll(
    workspace: Workspace,
    sink: Sink,
    drainOf: (partition: number) => DrainOptions,
  ): Promise<SinkFailure[]> {
    if (sink.paused) return [failureOf(sink, new SinkPaused(sink))];
    const lanes = lanesOf(workspace, sink);
    const failure = await this.drainer.drainEach(lanes, drainOf);
    await this.supervisor.tell(workspace, sink, failure);
    return failure ? [failureOf(sink, failure.error)] : [];
  }
}

function failureOf({ name }: Sink, error: unknown): SinkFailure {
  const { code, message } = asProblem(error);
  return { sink: name, code, reason: message };
}

function resultOf(passed: PassResult[], failed: SinkFailure[], paused: Sink[]): ExportResult {
  const receipts = passed.flatMap(({ receipt }) => receipt ?? []);
  const withheldBy = passed.reduce<ReasonCounts>((sum, one) => addReasons(sum, one.withheldBy), {});
  return {
    rows: receipts.reduce((sum, { rows }) => sum + rows, 0),
    withheld: countOf(withheldBy),
    bytes: receipts.reduce((sum, { byteCount }) => sum + byteCount, 0),
    receipts,
    withheldBy,
    failed,
    paused: paused.map(({ name }) => name),
  };
}
