import { Injectable } from '@nestjs/common';
import type { ImportProgress, ImportResult, InputOf, ReplyOf } from '@weir/shared/api';
import { PolicyQuestions } from '@weir/shared/privacy';
import { Problem } from '@weir/shared/problems';
import { ImportLatch } from '@weir/shared/row-store';
import { type Machine, Settings } from '@weir/shared/settings';
import type { Caller, Workspace } from '@weir/shared/tenancy';
import { Appender } from '../append/appender';
import { TrajectoryImporter } from '../atif/trajectory-importer';
import { FilePlaces } from './file-places';
import { findFiles } from './find-files';
import { ImportAccount } from './import-account';
import { ImportMarks } from './import-marks';
import { noteImport } from './last-import';
import { ReaderThread } from './reader-thread';
import type { FilePart } from './reading';
import { isNameIndex, ThreadNames } from './thread-names';

/** Imports this machine's transcripts and trajectories. Each batch is stored in one transaction with the files' places. */
@Injectable()
export class Importer {
  private running: { workspaceId: string; progress: ImportProgress } | undefined;

  constructor(
    private readonly appender: Appender,
    private readonly places: FilePlaces,
    private readonly marks: ImportMarks,
    private readonly reader: ReaderThread,
    private readonly trajectories: TrajectoryImporter,
    private readonly names: ThreadNames,
    private readonly latch: ImportLatch,
    private readonly policy: PolicyQuestions,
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
    const { redact } = await this.policy.verdicts({ workspaceId: workspace.id, subjects: [] });
    const account = new ImportAccount(found, unread);
    this.running = { workspaceId: workspace.id, progress: account.progress };

    const waiting = new Map<string, string>();
    const store = (parts: FilePart[]): Promise<unknown> =>
      this.appender.append(
        workspace,
        parts.flatMap(({ drafts }) => drafts),
        {
          ignored: request.rescan ? 'reconsider' : 'remember',
          waiting,
          beforeCommit: (tx, tallies) => this.places.save(tx, account.add(parts, tallies)),
        },
      );
    const settings = { actor, machine, redacts: redact };
    let marking: Promise<void> | undefined;
    for await (const { parts, isLast } of this.reader.read({
      files: unread.filter((file) => !isNameIndex(file)),
      ...settings,
    })) {
      if (!isLast) await (marking ??= this.marks.open(workspace, request.paths));
      await store(parts);
    }
    await this.marks.close(workspace, request.paths);
    for (const index of unread.filter(isNameIndex))
      await store([await this.names.read(workspace.id, index, settings)]);
    await this.trajectories.import(caller, machine.name, found, request.rescan ?? false, account);
    await this.places.saveAlone(workspace.id, account.lastPlaces());
    await noteImport(machine);
    return account.result();
  }
}
