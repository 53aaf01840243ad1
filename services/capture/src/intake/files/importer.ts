import { Injectable } from '@nestjs/common';
import type { ImportProgress, ImportResult, InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { VERDICTS } from '@weir/shared/contracts/questions';
import { Questions } from '@weir/shared/platform/questions';
import { Problem } from '@weir/shared/contracts/problems';
import { ImportLatch } from '@weir/shared/store/imports';
import { type Machine, Settings } from '@weir/shared/platform/settings';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { Appender } from '../../store/append/appender';
import { TrajectoryImporter } from '../atif/trajectory-importer';
import { RescanCheck } from './rescan-check';
import type { Draft } from '../../rows/drafts/draft';
import { FilePlaces } from '../sources/file-places';
import { findFiles } from './find-files';
import { ImportAccount } from '../sources/import-account';
import { ImportMarks, type Marks } from './import-marks';
import { noteImport } from './last-import';
import { ReaderThread } from './reader-thread';
import type { FilePart, FileTask } from '../sources/reading';
import { Rewrites, type RewriteState } from './rewrites/rewrites';
import { UnsettledSideFiles } from './side-files/unsettled';
import { isNameIndex, ThreadNames } from './thread-names';

/** One go through some of an import's files. */
interface Pass extends RewriteState {
  account: ImportAccount;
  marks: Marks;
  checkStored?: (drafts: Draft[]) => Promise<void>;
  /** What each held-up session waits for. */
  waiting: Map<string, string>;
}

/** Imports this machine's transcripts and trajectories. Each batch is stored in one transaction with the files' places. */
@Injectable()
export class Importer {
  private running: { workspaceId: string; progress: ImportProgress } | undefined;

  constructor(
    private readonly appender: Appender,
    private readonly places: FilePlaces,
    private readonly marks: ImportMarks,
    private readonly rewrites: Rewrites,
    private readonly rescanCheck: RescanCheck,
    private readonly reader: ReaderThread,
    private readonly trajectories: TrajectoryImporter,
    private readonly names: ThreadNames,
    private readonly latch: ImportLatch,
    private readonly questions: Questions<typeof VERDICTS>,
    private readonly settings: Settings,
  ) {}

  async import(caller: Caller, request: InputOf<'importFiles'>): Promise<ImportResult> {
    const { machine } = this.settings;
    if (!machine) {
      const advice = 'Import on your own machine, and pass the rows on with a forward sink or POST /v1/rows.';
      throw new Problem(409, 'not-this-machine', `A cluster reads no transcript files. ${advice}`);
    }
    return this.latch.runExclusive(() =>
      this.run(caller, machine, request).finally(() => (this.running = undefined)),
    );
  }

  async status(workspace: Workspace): Promise<ReplyOf<'importStatus'>> {
    const running = this.running?.workspaceId === workspace.id ? this.running.progress : null;
    return { running, waiting: await this.places.waiting(workspace.id) };
  }

  private async run(
    caller: Caller,
    machine: Machine,
    request: InputOf<'importFiles'>,
  ): Promise<ImportResult> {
    const { workspace, actor } = caller;
    const found = findFiles(request.paths, !request.found);
    const unread = request.rescan ? found.files : await this.places.unread(workspace.id, found.files);
    const { redact } = await this.questions.ask(VERDICTS, { workspaceId: workspace.id, subjects: [] });
    const account = new ImportAccount(found, unread);
    this.running = { workspaceId: workspace.id, progress: account.progress };

    const sideFiles = found.sessions.flatMap((session) => session.sideFiles);
    const unsettled = new UnsettledSideFiles(
      found.sessions,
      request.rescan ? sideFiles : await this.places.unread(workspace.id, sideFiles),
    );
    const settings = { actor, machine, redacts: redact };
    const marks = await this.marks.load(workspace, request.paths);
    const run = {
      workspace,
      isRescan: request.rescan ?? false,
      account,
      marks,
      checkStored: request.rescan ? await this.rescanCheck.begin(workspace) : undefined,
      waiting: new Map<string, string>(),
    };
    const parents = new Set<string>();
    const read = async (files: FileTask[]): Promise<void> => {
      const pass = { ...run };
      for await (const { parts, isLast } of this.reader.read({ files, ...settings })) {
        const groups = [...this.rewrites.separate(parts)];
        if (!isLast || groups.length > 1 || parts.some(isUnreadable)) await this.marks.open(marks);
        for (const group of groups) await this.store(pass, group);
        for (const part of parts) unsettled.add(part);
        for (const path of parts.flatMap((part) => part.parents ?? [])) parents.add(path);
      }
    };
    await read(unread.filter((file) => !isNameIndex(file)));
    // A sub-agent is judged by what its parent had seen. A file that the user has never named is left alone.
    for (const { path } of found.files) parents.delete(path);
    const behind = await this.places.unread(workspace.id, findFiles([...parents], false).files);
    await read(behind.filter(({ cursor }) => request.found || cursor));
    await read(await this.places.withCursors(workspace.id, unsettled.rereadings()));
    const orphans = unsettled.orphans((path) => account.isUnread(path));
    await read(orphans.tasks);
    for (const path of orphans.waiting)
      account.wait(path, 'No line of its session names this side file yet.', 1);
    await this.marks.close(marks, found.files, account);
    for (const index of unread.filter(isNameIndex))
      await this.store(run, [await this.names.read(workspace.id, index, settings)]);
    await this.trajectories.import(caller, machine.name, found, request.rescan ?? false, account);
    await this.places.saveAlone(workspace.id, account.lastPlaces());
    await noteImport(machine);
    return account.result();
  }

  private async store(pass: Pass, parts: FilePart[]): Promise<void> {
    const { workspace, isRescan, account, marks, waiting } = pass;
    for (const note of await this.rewrites.recognise(pass, parts)) account.warn(note);
    const drafts = parts.flatMap((part) => part.drafts);
    await pass.checkStored?.(drafts);
    await this.appender.append(workspace, drafts, {
      ignored: isRescan ? 'reconsider' : 'remember',
      waiting,
      beforeCommit: async (tx, tallies) => {
        await this.rewrites.noteIgnored(tx, drafts, tallies);
        await this.places.save(tx, account.add(parts, tallies));
        await this.marks.note(tx, marks, parts);
      },
    });
  }
}

/** Its file may have failed half-way, as when a drive is pulled out. */
function isUnreadable({ rejected }: FilePart): boolean {
  return rejected.some(({ line }) => line === null);
}
