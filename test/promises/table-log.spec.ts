import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { type Connection, Database } from '@weir/shared/platform/database';
import { TableLog } from '@weir/shared/store/tables';
import { Closers } from '../../apps/server/src/closers';
import { openEmbeddedDatabase } from '../../apps/server/src/databases';
import { describeLogContract } from '../../libs/shared/src/platform/row-log/log.contract';
import { scratchDirectory } from '../support';

const home = scratchDirectory();
const closers = new Closers();
let connection: Connection;

beforeAll(async () => {
  connection = await openEmbeddedDatabase(home, closers);
  await connection.migrate();
});

afterAll(async () => {
  await closers.close();
  rmSync(home, { recursive: true });
});

describeLogContract('the segments table', async () => {
  const workspace = { id: randomUUID(), name: 'acme', partitions: 2 };
  const log = new TableLog(new Database(connection, 'exporter'));
  return {
    log,
    workspace,
    async append(entries) {
      await new Database(connection, 'capture').query(
        workspace.id,
        `INSERT INTO capture.segments (partition, seq, session_key, rows, bytes, wrapped_key, sealed_index, body)
         SELECT *, 1, 1, '', '', '' FROM json_to_recordset($1) AS entry (partition int, seq int, "sessionKey" text)`,
        [JSON.stringify(entries)],
      );
      await log.publish(workspace);
    },
  };
});
