import { dirname } from 'node:path';
import { Injectable } from '@nestjs/common';
import { codeOf, messageOf } from '@weir/shared/contracts/problems';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { type FilePlace, FilePlaces } from '../sources/file-places';
import type { Found, FoundFile } from '../sources/found';
import type { ImportAccount } from '../sources/import-account';
import type { Arrival } from './arrivals';
import { EpisodeStore, type Importing } from './episode-store';
import { BadFile } from './json-file';
import { type LinkedFile, readLinks, loneSources } from './lone-files';
import { type Reading, type EpisodeSource, stampOfSource } from './source';
import { placeOf, TrajectoryMemory } from './trajectory-memory';
import { trialSources } from './trials';

const BATCH_BYTES = 8 * 1024 * 1024;
const BATCH_EPISODES = 500;
/** Files are read synchronously, so other requests get a turn this often. */
const FILES_A_TURN = 200;

/** Imports the Harbor trials and lone ATIF files that have changed. */
@Injectable()
export class TrajectoryImporter {
  constructor(
    private readonly store: EpisodeStore,
    private readonly memory: TrajectoryMemory,
    private readonly places: FilePlaces,
  ) {}

  async import(
    caller: Caller,
    machine: string,
    found: Found,
    rescan: boolean,
    account: ImportAccount,
  ): Promise<void> {
    const workspaceId = caller.workspace.id;
    const sources = [
      ...trialSources(found.trials),
      ...loneSources(await this.withSiblings(workspaceId, found)),
    ];
    const known = await this.memory.recall(
      workspaceId,
      'source',
      rescan ? [] : sources.map(({ path }) => path),
    );
    const unread = sources.filter((source) => {
      const before = known.get(source.path);
      const isUnchanged = before?.stamp === stampOfSource(source);
      if (isUnchanged) account.addFiles(before.files);
      else account.progress.bytesToRead += bytesOf(source);
      return !isUnchanged;
    });

    const importing: Importing = { caller, machine, account };
    const unstored: FilePlace[] = [];
    let batch: Arrival[] = [];
    let bytes = 0;
    for (const source of unread) {
      const reading = readOrReject(source, account);
      account.progress.bytesRead += bytesOf(source);
      if (reading && 'episode' in reading) {
        account.addFiles(reading.episode.files);
        for (const warning of reading.episode.warnings) account.warn(warning);
        batch.push({ source, ...reading });
        bytes += reading.episode.bytes;
      } else {
        if (reading) account.wait(source.path, reading.waitsFor, 1);
        unstored.push({ ...placeOf('source', source.path), waitsFor: reading?.waitsFor });
      }
      if (bytes < BATCH_BYTES && batch.length < BATCH_EPISODES) continue;
      await this.store.store(importing, batch);
      [batch, bytes] = [[], 0];
    }
    if (batch.length > 0) await this.store.store(importing, batch);
    await this.places.saveAlone(workspaceId, unstored);
  }

  /** A file that is named alone may continue one beside it, or be continued by one. */
  private async withSiblings(workspaceId: string, found: Found): Promise<LinkedFile[]> {
    const wanted = await this.linked(workspaceId, found.documents, true);
    const paths = new Set(wanted.map(({ path }) => path));
    const folders = new Set(wanted.filter(({ links }) => links).map(({ path }) => dirname(path)));
    const siblings = [...folders].flatMap((folder) => found.documentsIn(folder, paths));
    return [...wanted, ...(await this.linked(workspaceId, siblings, false))];
  }

  private async linked(workspaceId: string, files: FoundFile[], isWanted: boolean): Promise<LinkedFile[]> {
    const known = await this.memory.links(workspaceId, files);
    const learnt: FilePlace[] = [];
    for (const { path, stamp } of files.filter(({ path }) => !known.has(path))) {
      const links = readLinks(path);
      // One that cannot be opened is reported if its name says what it is.
      known.set(path, links === undefined && /trajectory[^/\\]*$/i.test(path) ? [] : (links ?? null));
      if (links !== undefined && learnt.push(placeOf('file', path, { stamp, links })) % FILES_A_TURN === 0)
        await new Promise(setImmediate);
    }
    await this.places.saveAlone(workspaceId, learnt);
    return files.map((file) => ({ ...file, links: known.get(file.path)!, isWanted }));
  }
}

function bytesOf({ files }: EpisodeSource): number {
  return files.reduce((sum, { bytes }) => sum + bytes, 0);
}

function readOrReject(source: EpisodeSource, account: ImportAccount): Reading | undefined {
  try {
    return source.read();
  } catch (error) {
    if (error instanceof BadFile)
      account.reject({ file: error.file, line: error.line, reason: error.message });
    else if (codeOf(error) === undefined) throw error;
    else
      account.reject({
        file: source.path,
        line: null,
        reason: `The path cannot be read: ${messageOf(error)}.`,
      });
    account.addFiles(1);
    return undefined;
  }
}
