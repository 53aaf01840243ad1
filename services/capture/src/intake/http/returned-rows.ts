import { Injectable } from '@nestjs/common';
import { RETURN_ROWS, type ReturnedLine } from '@weir/shared/contracts/questions';
import { Settings } from '@weir/shared/platform/settings';
import { Answers } from '@weir/shared/platform/questions';
import { LineSplitter } from '../../rows/lines/line-splitter';
import { parseLine } from '../../rows/lines/parse-line';
import type { Draft } from '../../rows/drafts/draft';
import { DraftBuilder } from '../../rows/drafts/draft-builder';
import { sentRow } from '../../rows/drafts/sent-row';
import { Ingester } from './ingester';

/** Records rows from a sink's copy as if their own actors had posted them again, so rules and tombstones apply. */
@Injectable()
export class ReturnedRows {
  constructor(
    private readonly settings: Settings,
    ingester: Ingester,
    answers: Answers,
  ) {
    answers.on(RETURN_ROWS, ({ workspace, lines }) =>
      ingester.store(workspace, (redacts) => this.draftsOf(lines, redacts)),
    );
  }

  private async draftsOf(lines: ReturnedLine[], redacts: boolean): Promise<Draft[]> {
    const splitter = new LineSplitter();
    const builders = new Map<string, DraftBuilder>();
    for (const { actor, line: text } of lines) {
      const builder = builders.get(actor) ?? new DraftBuilder(actor);
      builders.set(actor, builder);
      for (const line of splitter.push(Buffer.from(`${text}\n`)))
        builder.add({
          ...sentRow(line, parseLine(line, redacts), this.settings.machine),
          statedSender: undefined,
        });
    }
    return (await Promise.all(Array.from(builders.values(), (builder) => builder.take()))).flat();
  }
}
