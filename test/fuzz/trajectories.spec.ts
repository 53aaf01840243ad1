import assert from 'node:assert';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BadFile } from '../../services/capture/src/intake/atif/json-file';
import { readLinks, loneSources } from '../../services/capture/src/intake/atif/lone-files';
import type { EpisodeSource } from '../../services/capture/src/intake/atif/source';
import { trialSources } from '../../services/capture/src/intake/atif/trials';
import { findFiles } from '../../services/capture/src/intake/files/find-files';
import { damaged } from './damage.fixture';
import { fuzz, scratchFolder } from './fuzz.fixture';
import { isJsonObject } from './reading.fixture';
import { harborJob, trajectory } from './sessions.fixture';

const FOLDER = scratchFolder();

function write(path: string, content: string | Buffer) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** Its episode, checked to be fit for rows, or the name of the file that it rejects. */
function read(source: EpisodeSource) {
  let reading;
  try {
    reading = source.read();
  } catch (error) {
    if (error instanceof BadFile) return { rejected: error.file };
    throw error;
  }
  const { opening, steps, closing } = reading.episode;
  for (const part of [opening, ...steps, closing, reading.job ?? {}]) {
    for (const json of Object.values(part).filter(Buffer.isBuffer)) JSON.parse(json.toString());
    if (part.time) assert.equal(new Date(part.time).toISOString(), part.time);
    for (const name of [part.task, part.agent, part.model]) assert.match(name ?? '', /^[^]{0,512}$/);
    for (const count of Object.values(part.tokens ?? {}))
      assert(Number.isSafeInteger(count ?? 0) && !(count < 0));
  }
  if (closing.reward) assert(Number.isFinite(JSON.parse(closing.reward.toString())));
  return { steps: steps.map(({ observation }) => observation.toString()) };
}

const stepsIn = ({ steps, subagent_trajectories: embedded }) => [
  ...steps,
  ...(embedded ?? []).flatMap(stepsIn),
];
const withoutSpaces = (json: string | Buffer) => json.toString().replace(/\s/g, '');

/** Every step is there once, as it was spelt. */
function assertStepsOf(content: string | Buffer, steps: string[]) {
  const text = content.toString().replace(/^\uFEFF/, '');
  assert.equal(steps.length, stepsIn(JSON.parse(text)).length);
  for (const step of steps) assert(withoutSpaces(text).includes(withoutSpaces(step)), step);
}

fuzz('a damaged trajectory gives all of its steps, or is rejected by name', 250, (random, show) => {
  const path = join(FOLDER, 'lone', 'trajectory.json');
  const content = damaged(random, trajectory(random));
  show(content);
  write(path, content);
  const [source] = loneSources([
    { path, isNamed: true, isWanted: true, stamp: '', bytes: 0, links: readLinks(path) },
  ]);
  const { rejected, steps } = read(source);
  if (steps) return assertStepsOf(content, steps);
  assert.equal(rejected, path);
  const isSound = isJsonObject(content) && /^\{"schema_version":"ATIF-v1.7"/.test(content.toString());
  if (isSound) assert.throws(() => source.read(), /not valid ATIF|not an ATIF|nested/);
});

fuzz(
  "a trial keeps its steps when another of its job's files is damaged, or names that file",
  200,
  (random, show) => {
    const files = harborJob(random);
    const main = 'sort__a/agent/trajectory.json';
    const hurt = random.pick(Object.keys(files).filter((name) => name !== main));
    for (const [name, value] of Object.entries(files)) {
      const content = name === hurt ? damaged(random, value) : JSON.stringify(value, null, 1);
      if (name === hurt) show(`${name}: ${content}`);
      write(join(FOLDER, 'job', name), content);
    }
    const { rejected, steps } = read(trialSources(findFiles([join(FOLDER, 'job')], true).trials)[0]);
    if (steps) assertStepsOf(JSON.stringify(files[main]), steps);
    else assert.equal(rejected, join(FOLDER, 'job', hurt));
  },
);
