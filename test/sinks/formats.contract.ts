import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Scene, sceneOf } from '../promises/scene';
import { dataOf, deliveredLines, Embedded } from '../support';
import { TO_LOOPBACK } from './receivers/receiver';

const PERIOD = "time >= '2026-03-01T00:00:00+00:00' and time < '2026-03-02T00:00:00+00:00'";

export const lineOf = (id: string, members: object = {}, data = '{}') =>
  `${JSON.stringify({ id, source: 'test', session: 'one', ...members }).slice(0, -1)},"data":${data}}`;

/** One for each delivery. */
const BATCHES = [
  [lineOf('bare'), lineOf('scalar', {}, 'null'), lineOf('epoch', { time: '1970-01-01T00:00:00Z' })],
  [
    lineOf(
      'usual',
      {
        machine: 'laptop',
        cwd: '/home/ada/shop',
        time: '2026-03-01T09:30:00.123Z',
        type: 'user',
        file: 'é.jsonl',
        line: 2 ** 40,
        paths: ['/a', '/é'],
      },
      '{ "z" : 12345678901234567890123, "a":[1.0],"data":"\\u0000\\ud800\\n😀\u2028" }',
    ),
  ],
  [
    lineOf('first', { time: '0000-01-01T00:00:00.001Z' }),
    lineOf('before', { time: '1969-12-31T23:59:59.999Z' }),
  ],
  [lineOf('last', { time: '9999-12-31T23:59:59.999Z' })],
  [lineOf('odd \0 \ud800', { machine: 'm\0', type: '\udc00\0],"data":', paths: ['/x],', '/\ud800'] })],
  Array.from({ length: 6000 }, (_, at) => lineOf(`many-${at}`, { paths: Array(at % 3).fill('/p') }, `${at}`)),
];

/** A JSON Lines row as a table must hold it. */
function tableRow(line: string) {
  const data = dataOf(line);
  const row = JSON.parse(
    `${line.slice(0, -data.length - 1)}0}`,
    (_, value) => value?.toWellFormed?.() ?? value,
  );
  return {
    file: null,
    line: null,
    ...row,
    time: row.time && String(BigInt(Date.parse(row.time)) * 1000n),
    data: hash('sha256', data),
  };
}

const byId = (rows: { id: string }[]) => rows.toSorted((one, other) => (one.id < other.id ? -1 : 1));

interface Place {
  options: { target: string };
  icebergProperties: object;
  close?(): void;
}

/** Independent readers must find in each format the rows of a JSON Lines sink. */
export function describeReaders(placeOf: (scene: Scene) => Promise<Place>, moreLines = (): string[] => []) {
  let weir: Embedded;
  let place: Place;
  let scene: Scene;
  let lines: string[];
  let found;

  beforeAll(async () => {
    weir = await Embedded.start(TO_LOOPBACK);
    scene = sceneOf(await weir.tenant());
    place = await placeOf(scene);
    await scene.addSink();
    const folders = {};
    for (const format of ['jsonl.gz', 'parquet', 'iceberg']) {
      const { target, name, id } = await scene.addSink(
        { ...place.options, format },
        format.replace('.', '-'),
      );
      folders[format] = `${target}/rows/${name}-${id}`;
    }
    const more = moreLines();
    for (const batch of [...BATCHES, ...more.map((line) => [line])]) {
      await scene.api.call('POST', '/v1/rows', batch.join('\n'));
      await scene.export();
    }
    lines = deliveredLines(scene.target('archive'));
    expect(lines).toHaveLength(BATCHES.flat().length + more.length);

    const reading = promisify(execFile)(
      process.env.WEIR_TEST_PYTHON!,
      [join(__dirname, 'formats-readers.py')],
      {
        env: { HOME: weir.dir, AWS_EC2_METADATA_DISABLED: 'true' },
        maxBuffer: Infinity,
      },
    );
    reading.child.stdin!.end(JSON.stringify({ folders, s3: place.icebergProperties, period: PERIOD }));
    found = JSON.parse((await reading).stdout);
  });
  afterAll(() => (place?.close?.(), weir?.stop()));

  it('gives DuckDB the same lines in gzip', () => {
    expect(found.gzip.toSorted()).toEqual(lines.map((line) => hash('sha256', line)).sort());
  });

  it('gives DuckDB the same rows in Parquet, in typed columns', () => {
    expect(byId(found.parquet)).toEqual(byId(lines.map(tableRow)));
    expect(found.columns).toMatchObject({
      time: 'TIMESTAMP WITH TIME ZONE',
      paths: 'VARCHAR[]',
      data: 'VARCHAR',
      line: 'BIGINT',
    });
  });

  it('gives pyiceberg the same rows in the table', () => {
    expect(byId(found.iceberg)).toEqual(byId(lines.map(tableRow)));
  });

  it('has a snapshot for each receipt, and every receipt verifies', async () => {
    const receipts = await scene.api.call('GET', '/v1/receipts?sink=iceberg');
    expect(receipts.length).toBeGreaterThanOrEqual(BATCHES.length);
    expect(found.exportIds).toEqual(receipts.map(({ exportId }) => exportId));
    expect((await scene.api.call('POST', '/v1/receipts/verify', {})).failed).toEqual([]);
  });

  it('lets pyiceberg skip the files of other periods', () => {
    // The other two have no times at all, and so no bounds.
    expect(found.inPeriod).toEqual({ files: 3, ids: ['usual'] });
  });
}
