import assert from 'node:assert';
import { cutRows, openBody, openIndex, rowsByScope, sealBody, sealIndex } from '@weir/shared/store/segments';
import { toEntry, toMessage } from '../../libs/shared/src/platform/kafka/log/row-messages';
import { seal } from '../../libs/shared/src/platform/sealing';
import { DraftBuilder } from '../../services/capture/src/rows/drafts/draft-builder';
import { mangled, retyped } from './damage.fixture';
import { fuzz, type Random } from './fuzz.fixture';

const OPEN = '/open';

/** A segment of rows from two directories, and the lines of those that may be sent. */
async function segmentOf(random: Random) {
  const builder = new DraftBuilder('ada');
  for (let row = 0; row < 6; row++) {
    const scope = {
      cwd: row === 0 ? OPEN : random.pick([OPEN, '/closed']),
      paths: random.pick([undefined, ['touched:/a']]),
    };
    const data = Buffer.from(JSON.stringify(random.string(random.size(20))));
    const about = { source: 'sender', session: 's', machine: null, time: null, type: null, paths: [] };
    builder.add({ ...about, id: `${row}`, key: `${row}`, data, scope, isRedacted: false });
  }
  const [{ key, index, body, bytes }] = await builder.take();
  const lines = await openBody(key, body, bytes);
  const allowed = lines.toString().replace(/.*"cwd":"\/closed".*\n/g, '');
  return { stored: { key, index: sealIndex(key, index), body, bytes }, index, lines, allowed };
}

/** What the gate would send of a stored segment, or undefined if it is refused. */
async function sent({ key, index: sealed, body, bytes }) {
  try {
    const index = openIndex(key, sealed);
    const lines = await openBody(key, body, bytes);
    const text = cutRows(lines, index, (scope) => index.scopes[scope]?.cwd === OPEN).join('');
    return { text, rows: rowsByScope(index).reduce((sum, rows) => sum + rows, 0) };
  } catch {
    return undefined;
  }
}

fuzz('refuses a segment whose sealed bytes, key or size have changed', 150, async (random) => {
  const [{ stored, allowed }, other] = [await segmentOf(random), await segmentOf(random)];
  assert.deepEqual(await sent(stored), { text: allowed, rows: 6 });
  const part = random.pick(['key', 'index', 'body', 'bytes']);
  const changed = random.pick(
    part === 'bytes'
      ? [stored.bytes - random.size(2), stored.bytes + random.size(2), 0]
      : [mangled(random, stored[part]), other.stored[part], part === 'body' ? stored.index : stored.body],
  );
  if (part !== 'bytes' && Buffer.compare(changed, stored[part]) === 0) return;
  assert.equal(await sent({ ...stored, [part]: changed }), undefined, `Another ${part} was taken.`);
});

fuzz('sends no other rows when a well-sealed index does not fit its rows', 300, async (random, show) => {
  const { stored, index, allowed } = await segmentOf(random);
  const runs = index.runs.map((run) => [...run]);
  const at = random.below(runs.length);
  const shift = random.pick([-1, 1]) * (1 + random.below(90));
  random.pick([
    () => runs.splice(at, 1),
    () => runs.splice(at, 0, runs[at]),
    () => (runs[at][2] += shift),
    () => ((runs[at][2] += shift), (runs.at(at - 1)[2] -= shift)),
    () => (runs[at][0] = random.pick([-1, 0.5, index.scopes.length])),
  ])();
  const text = random.chance(0.5) ? JSON.stringify({ ...index, runs }) : retyped(random, index);
  show(text);
  const result = await sent({ ...stored, index: seal(stored.key, Buffer.from(text), 'index/json') });
  // A cwd of null is another scope, and a valid one.
  if (result && !text.includes('"cwd":null')) assert.deepEqual(result, { text: allowed, rows: 6 });
});

fuzz('refuses well-sealed rows that are not those of their index', 100, async (random) => {
  const { stored, lines } = await segmentOf(random);
  const changed = mangled(random, lines);
  if (changed.length === lines.length) return;
  const body = random.pick([await sealBody(stored.key, changed), seal(stored.key, changed, 'rows/brotli')]);
  assert.equal(
    await sent({ ...stored, body, bytes: random.pick([stored.bytes, changed.length]) }),
    undefined,
  );
});

fuzz("takes a Kafka message for its own segment's rows, or for none", 100, async (random) => {
  const { stored, allowed } = await segmentOf(random);
  const seq = random.size(1000, 5);
  const { key, headers, value } = toMessage({
    partition: 0,
    seq,
    sessionKey: 'key',
    body: Buffer.from(stored.body),
  });
  const hurt = (bytes) =>
    random.pick([Buffer.from(bytes), Buffer.from(bytes), mangled(random, bytes), undefined]);
  const message = { key: hurt(key), headers: { seq: hurt(headers.seq) }, value: hurt(value) };
  const entry = toEntry(0, message);
  if (!entry) return assert(!message.key || message.headers.seq?.toString() !== `${seq}`);
  assert(
    Number.isSafeInteger(entry.seq) && entry.seq > 0 && `${entry.seq}` === message.headers.seq.toString(),
  );
  const isWhole = entry.body?.equals(value);
  assert.equal(
    entry.body && (await sent({ ...stored, body: entry.body }))?.text,
    isWhole ? allowed : undefined,
  );
});
