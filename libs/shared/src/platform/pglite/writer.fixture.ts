// A child process for the crash tests. It commits rows, and prints each id once its commit has returned.
import { randomBytes } from 'node:crypto';
import fs, { rmSync, statfsSync, writeFileSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'pg';
import { openEmbeddedPostgres } from './embedded-postgres';

const [job, dataDir, roomBytes] = process.argv.slice(2);
const say = (value) => writeSync(1, `${JSON.stringify(value)}\n`);

async function withDatabase(work) {
  const postgres = await openEmbeddedPostgres(dataDir);
  const pool = new Pool(postgres.driverOptions);
  try {
    await pool.query('CREATE TABLE IF NOT EXISTS blobs (id serial PRIMARY KEY, bytes bytea, hash bytea)');
    return await work(pool, postgres);
  } finally {
    await pool.end();
    await postgres.close();
  }
}

async function writeForEver(pool, postgres, committed) {
  for (;;) {
    const insert = 'INSERT INTO blobs (bytes, hash) VALUES ($1, sha256($1)) RETURNING id';
    committed((await pool.query(insert, [randomBytes(200_000)])).rows[0].id);
    await postgres.maintain();
  }
}

async function wholeIds(pool) {
  const { rows } = await pool.query('SELECT id FROM blobs WHERE sha256(bytes) = hash ORDER BY id');
  return rows.map(({ id }) => id);
}

/** Leaves only `roomBytes` free, and returns what makes room again. */
function addBallast() {
  const ballast = join(dirname(dataDir), 'ballast');
  const { bavail, bsize } = statfsSync(dirname(dataDir));
  writeFileSync(ballast, Buffer.alloc(bavail * bsize - Number(roomBytes)));
  return () => rmSync(ballast);
}

/** Stands in for a small disk where none can be mounted. */
function rationWrites() {
  let room = Number(roomBytes);
  const ration =
    (real, sizeOf) =>
    (...args) => {
      if ((room -= sizeOf(...args)) < 0) throw Object.assign(new Error('no space'), { code: 'ENOSPC' });
      return real(...args);
    };
  const copyFile = ration(fs.promises.copyFile, (from) => fs.statSync(from).size);
  fs.promises.copyFile = async (...args) => copyFile(...args);
  fs.writeSync = ration(fs.writeSync, (_file, _bytes, _offset, length) => length ?? 0);
  return () => (room = Infinity);
}

async function fillTheDisk(makeRoom) {
  const committed = [];
  const errors = [];
  const note = (error) => errors.push(error.message);
  await withDatabase(async (pool, postgres) => {
    await writeForEver(pool, postgres, (id) => committed.push(id)).catch(note);
    await pool.query('SELECT 1').catch(note);
    await pool.query('SELECT $1::int', [1]).catch(note);
  }).catch(note);
  makeRoom();
  say({ committed, errors, stored: await withDatabase(wholeIds) });
}

async function outlastAFullDisk(makeRoom) {
  const committed = [];
  await withDatabase(async (pool, postgres) => {
    pool.on('error', () => {});
    await writeForEver(pool, postgres, (id) => committed.push(id)).catch(makeRoom);
    let stored;
    while (!(stored = await wholeIds(pool).catch(() => sleep(100))));
    say({ committed, stored });
  });
}

const jobs = {
  outlast: () => outlastAFullDisk(rationWrites()),
  write: () => withDatabase((pool, postgres) => writeForEver(pool, postgres, say)),
  read: async () => say(await withDatabase(wholeIds)),
  fill: () => fillTheDisk(addBallast()),
  ration: () => fillTheDisk(rationWrites()),
};
void jobs[job]();
