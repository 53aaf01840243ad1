import { Injectable } from '@nestjs/common';
import type { DeadLetter } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import type { Workspace } from '@weir/shared/contracts/workspace';

const KEPT_DEAD_LETTERS = 1000;
const REASON_CHARACTERS = 500;

const OWN = 'FROM capture.dead_letters WHERE workspace_id = tenancy.tenant()';
const NEWEST_FIRST = 'ORDER BY at DESC, partition, message_offset DESC';

/** `id` is the same each time that the message is delivered. */
export type NewDeadLetter = Omit<DeadLetter, 'at'> & { id: string };

/** Where each of a workspace's newest bad messages stood, and why it is no row. Never what it held. */
@Injectable()
export class DeadLetters {
  constructor(private readonly database: Database) {}

  async add(workspace: Workspace, letters: NewDeadLetter[]): Promise<void> {
    if (letters.length === 0) return;
    const newest = letters.slice(-KEPT_DEAD_LETTERS);
    await this.database.transaction(workspace.id, async (tx) => {
      await tx.query(
        `INSERT INTO capture.dead_letters (id, topic, partition, message_offset, bytes, reason)
         SELECT * FROM unnest($1::text[], $2::text[], $3::int[], $4::bigint[], $5::int[], $6::text[])
         ON CONFLICT DO NOTHING`,
        [
          ...(['id', 'topic', 'partition', 'offset', 'bytes'] as const).map((member) =>
            newest.map((letter) => letter[member]),
          ),
          newest.map(({ reason }) => reason.slice(0, REASON_CHARACTERS).replaceAll('\0', '')),
        ],
      );
      await tx.query(`DELETE ${OWN} AND id IN (SELECT id ${OWN} ${NEWEST_FIRST} OFFSET $1)`, [
        KEPT_DEAD_LETTERS,
      ]);
    });
  }

  /** The newest first. */
  async list(workspace: Workspace): Promise<DeadLetter[]> {
    const found = await this.database.query<Omit<DeadLetter, 'at'> & { at: Date }>(
      workspace.id,
      `SELECT topic, partition, message_offset AS "offset", bytes, reason, at ${OWN} ${NEWEST_FIRST}`,
    );
    return found.map((letter) => ({ ...letter, at: letter.at.toISOString() }));
  }
}
