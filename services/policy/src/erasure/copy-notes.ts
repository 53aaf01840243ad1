import { Injectable } from '@nestjs/common';
import type { ErasureRecord } from '@weir/shared/contracts/api';
import { NO_WORKSPACE } from '@weir/shared/platform/database';
import { DESCRIBE_SINKS } from '@weir/shared/contracts/questions';
import { Questions } from '@weir/shared/platform/questions';
import { HOME_WORKSPACE, type Workspace } from '@weir/shared/contracts/workspace';
import { ErasureStore } from '../erasure-records/erasure-store';

type Delivery = NonNullable<ErasureRecord['unconfirmed']>[number];

/** Adds to an erasure's list of copies where each one is, and why the list may be incomplete. */
@Injectable()
export class CopyNotes {
  constructor(
    private readonly erasures: ErasureStore,
    private readonly questions: Questions<typeof DESCRIBE_SINKS>,
  ) {}

  /** Why there may have been deliveries that have no receipt here. */
  async incomplete(workspace: Workspace): Promise<NonNullable<ErasureRecord['incomplete']>> {
    const { wasRestored } = await this.questions.ask(DESCRIBE_SINKS, { workspace });
    // Only the home workspace continues an erased one. Any other of the same name was someone else's.
    const isSuccessor =
      workspace.name === HOME_WORKSPACE &&
      (
        await this.erasures.ended(
          NO_WORKSPACE,
          this.erasures.fingerprint(NO_WORKSPACE, 'workspace', HOME_WORKSPACE),
        )
      ).length > 0;
    return [
      ...(wasRestored ? ['restored' as const] : []),
      ...(isSuccessor ? ['workspace-erased' as const] : []),
    ];
  }

  /** A receipt names a file even if its sink writes none. Such copies get the sink's kind and address instead. */
  async locate<Kept extends ErasureRecord>(workspace: Workspace, records: Kept[]): Promise<Kept[]> {
    if (records.every((record) => !record.copies.length && !record.unconfirmed && !record.possibleCopies))
      return records;
    const { withoutFiles } = await this.questions.ask(DESCRIBE_SINKS, { workspace });
    const located = <One extends Delivery>(delivery: One): One => {
      const sink = withoutFiles.find(({ id }) => delivery.location.includes(id));
      return sink ? { ...delivery, kind: sink.kind, location: sink.target } : delivery;
    };
    return records.map((record) => ({
      ...record,
      copies: record.copies.map(located),
      unconfirmed: record.unconfirmed?.map(located),
      possibleCopies: record.possibleCopies?.map(located),
    }));
  }
}
