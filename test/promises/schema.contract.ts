import { randomUUID } from 'node:crypto';
import { CONTROLS, TABLES as CLAIMED } from '@weir/shared/contracts/controls';
import { type Connection, Database, MIGRATIONS_TABLE } from '@weir/shared/platform/database';
import { SERVICES } from '@weir/shared/contracts/routes';
import { Closers } from '../../apps/server/src/closers';

const OWN = "nspname !~ '^(pg_|information_schema$)'";
const TABLES = `
  SELECT class.oid::regclass::text AS name, relrowsecurity AND relforcerowsecurity AS "isForced"
  FROM pg_class AS class JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE relkind IN ('r', 'p') AND ${OWN}
  ORDER BY class.oid`;
const SCHEMA = `
  WITH spaces AS (SELECT * FROM pg_namespace WHERE ${OWN}),
    classes AS (SELECT * FROM pg_class WHERE relnamespace IN (SELECT oid FROM spaces))
  SELECT concat_ws(' ', nspname, nspacl) AS fact FROM spaces
  UNION ALL SELECT concat_ws(' ', oid::regclass, relkind, relrowsecurity, relforcerowsecurity,
    nullif(relacl, acldefault('r', relowner)), pg_get_indexdef(oid)) FROM classes
  UNION ALL SELECT concat_ws(' ', attrelid::regclass, attname, atttypid::regtype, attnotnull, attstorage, attacl)
    FROM pg_attribute WHERE attrelid IN (SELECT oid FROM classes) AND attnum > 0 AND NOT attisdropped
  UNION ALL SELECT concat_ws(' ', adrelid::regclass, pg_get_expr(adbin, adrelid)) FROM pg_attrdef
  UNION ALL SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace IN (SELECT oid FROM spaces)
  UNION ALL SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace IN (SELECT oid FROM spaces)
  UNION ALL SELECT concat_ws(' ', schemaname, tablename, qual, with_check) FROM pg_policies
  ORDER BY 1`;

const GLOBAL_CONTENT = ['packs', 'manifests', 'manifest_packs'].map((name) => `capture.agentenv_${name}`);
const NOT_A_TENANTS = [MIGRATIONS_TABLE, 'tenancy.workspaces', ...GLOBAL_CONTENT];
const READ_BY_ALL = ['tenancy.tokens'];
const SHARED_BUT_FOR_VAULT = ['capture.agentenv_protocol_idempotency', 'tenancy.data_keys'];
const LENT_TO_EXPORTER = [
  'capture.agentenv_protocol_episodes',
  'capture.agentenv_protocol_observation_traces',
  'capture.agentenv_protocol_runs',
  'capture.damage',
  'capture.message_lists',
  'capture.open_imports',
  'capture.removals',
  'capture.segments',
  'capture.sessions',
  'capture.streams',
];
/** One value for each type, so that a sample's foreign keys find the samples of earlier tables. */
const SAMPLES = { uuid: `'${randomUUID()}'`, 'timestamp with time zone': 'now()' };

/** The database's own guards, on the real migrations. `open` gives an empty database. */
export function describeSchema(open: (closers: Closers) => Promise<Connection>) {
  const closers = new Closers();
  const [mine, theirs] = [randomUUID(), randomUUID()];
  let connection: Connection;
  let tables: { name: string; isForced: boolean }[];
  const query = (sql: string, parameters?: unknown[]) => connection.dataSource.query(sql, parameters);
  const tenantTables = () => tables.map(({ name }) => name).filter((name) => !NOT_A_TENANTS.includes(name));

  async function insertSample(table: string, workspaceId: string) {
    const columns = await query(
      `SELECT quote_ident(attname) AS name, atttypid::regtype::text AS type FROM pg_attribute
       WHERE attrelid = $1::regclass AND attnum > 0 AND attnotnull AND NOT atthasdef AND attidentity = ''`,
      [table],
    );
    const values = columns.map(({ type }) => SAMPLES[type] ?? "'1'");
    await query(`SET weir.workspace = '${workspaceId}';
      INSERT INTO ${table} (${columns.map(({ name }) => name)}) VALUES (${values}); RESET weir.workspace`);
  }

  beforeAll(async () => {
    connection = await open(closers);
    await connection.migrate();
    tables = await query(TABLES);
    for (const table of tenantTables()) for (const id of [mine, theirs]) await insertSample(table, id);
  });
  afterAll(() => closers.close());

  it('forces row-level security on every table but global content and the lists of workspaces and migrations', () => {
    expect(tables.filter(({ isForced }) => !isForced).map(({ name }) => name)).toEqual(NOT_A_TENANTS);
  });

  it('has each table claimed by one class of the registry, and no claim without a table', () => {
    const names = tables.map(({ name }) => name).filter((name) => name !== MIGRATIONS_TABLE);
    expect(CLAIMED.map(({ name }) => name).sort()).toEqual(names.sort());
    expect(CLAIMED.flatMap(({ name, isTenant }) => (isTenant ? name : [])).sort()).toEqual(
      tenantTables().sort(),
    );
  });

  it('lists each table in the registry before those that it refers to', async () => {
    const keys = await query(
      `SELECT conrelid::regclass::text AS child, confrelid::regclass::text AS parent FROM pg_constraint WHERE contype = 'f'`,
    );
    const place = (table: string) => CLAIMED.findIndex(({ name }) => name === table);
    expect(keys).not.toEqual([]);
    expect(keys.filter(({ child, parent }) => place(child) > place(parent))).toEqual([]);
  });

  describe.each(SERVICES)('the role of %s', (service) => {
    const as = (workspaceId: string, sql: string) =>
      new Database(connection, service).query(workspaceId, sql);
    const isOwn = (table: string) =>
      table.startsWith(`${service}.`) || (SHARED_BUT_FOR_VAULT.includes(table) && service !== 'vault');
    const mayRead = (table: string) =>
      isOwn(table) ||
      READ_BY_ALL.includes(table) ||
      (service === 'exporter' && LENT_TO_EXPORTER.includes(table));

    it('sees one workspace with a query that names none, and nothing of other services', async () => {
      for (const table of tenantTables()) {
        const seen = await as(mine, `SELECT workspace_id FROM ${table}`).catch(({ code }) => code);
        expect([table, seen]).toEqual([table, mayRead(table) ? [{ workspace_id: mine }] : '42501']);
      }
    });

    it('cannot write to a dormant class', async () => {
      const dormant = CLAIMED.filter((table) => CONTROLS[table.class].isDormant);
      expect(dormant).toHaveLength(2);
      for (const { name } of dormant) {
        for (const sql of [`INSERT INTO ${name} DEFAULT VALUES`, `UPDATE ${name} SET workspace_id = DEFAULT`])
          await expect(as(mine, sql)).rejects.toThrow(/permission denied/);
      }
    });

    it('sees nothing when no workspace is set', async () => {
      for (const table of tenantTables().filter(mayRead))
        expect(await as('', `SELECT FROM ${table}`)).toEqual([]);
    });

    it("cannot write to another workspace, to another service's tables, or over an event", async () => {
      const planted = `INSERT INTO ${service}.streams (workspace_id, stream, seq) VALUES ('${theirs}', 'planted', 1)`;
      await expect(as(mine, planted)).rejects.toThrow(/row-level security/);
      const closed = tenantTables().filter((table) => !isOwn(table) || table.endsWith('.events'));
      for (const table of closed.filter((table) => table !== 'tenancy.tokens')) {
        for (const sql of [`DELETE FROM ${table}`, `UPDATE ${table} SET workspace_id = DEFAULT`]) {
          await expect(as(mine, sql)).rejects.toThrow(/permission denied/);
        }
      }
    });
  });

  it('takes every migration down and up again, and leaves the schema as it was', async () => {
    const schema = async () => (await query(SCHEMA)).map(({ fact }) => fact);
    const changesOnlyRows = /^(RecountStoredBytes|RevokeErasedTokens)\d/;
    const { length } = connection.dataSource.migrations.filter(({ name }) => !changesOnlyRows.test(name!));
    const stages = [await schema()];
    while (await connection.undoMigration()) stages.unshift(await schema());
    expect(new Set(stages.map(String)).size).toBe(length + 1);
    expect(stages[0].filter((fact) => /tenancy|capture|policy|exporter|vault/.test(fact))).toEqual([]);

    const timeOf = ({ name = '' }) => Number(name.slice(-13));
    const all = connection.dataSource.migrations.splice(0).sort((one, other) => timeOf(one) - timeOf(other));
    for (const [at, migration] of all.entries()) {
      connection.dataSource.migrations.push(migration);
      await connection.migrate();
      expect(await schema()).toEqual(stages[at + 1]);
    }
  });
}
