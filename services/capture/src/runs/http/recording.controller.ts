import { hash, randomUUID } from 'node:crypto';
import { Controller, Req } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { type AdmittedRequest, Input, Serves } from '@weir/shared/tenancy/admission';
import { readJsonBytes } from '@weir/shared/platform/http';
import { bodyHash, keyOf, SavesOwnKey } from '@weir/shared/tenancy/idempotency';
import { AUTHORITY_HEADER } from '@weir/shared/contracts/routes';
import { DataKey } from '@weir/shared/platform/sealing';
import { MemoryBudget } from '../../store/memory-budget';
import type { RunCommand } from '../model/commands';
import { RunRecorder, type Submission } from '../recording/run-recorder';
import type { Decided } from '../recording/store-changes';
import { closing, episodeOpening, runOpening, stepsIn } from './sent-parts';

const EXECUTION_KEY_LENGTH = 32;

@Controller()
export class RecordingController {
  constructor(
    private readonly recorder: RunRecorder,
    private readonly dataKey: DataKey,
    private readonly budget: MemoryBudget,
  ) {}

  @Serves('startRun')
  @SavesOwnKey()
  startRun(
    @Req() request: AdmittedRequest,
    @Input() input: InputOf<'startRun'>,
  ): Promise<ReplyOf<'startRun'>> {
    const id = randomUUID();
    const opening = runOpening(input, request.json!);
    return this.submit(request, { type: 'start-run', run: id, opening }, ({ runs }) => ({
      id,
      state: 'running',
      manifest: input.manifest,
      startedAt: runs.get(id)!.startedAt,
    }));
  }

  @Serves('startEpisode')
  @SavesOwnKey()
  async startEpisode(
    @Req() request: AdmittedRequest,
    @Input() input: InputOf<'startEpisode'>,
  ): Promise<ReplyOf<'startEpisode'>> {
    // Derived, so that a repeated request gets it again although no stored reply holds it.
    // It is spelt like Weir's tokens, which the redactor knows.
    const authorityOf = (episode: string): string =>
      `weir_${this.dataKey.fingerprinter(request.caller.workspace.id, 'episode authority')(episode)}`;
    const id = randomUUID();
    const command: RunCommand = {
      type: 'start-episode',
      run: input.id,
      episode: id,
      opening: episodeOpening(input, request.json!),
      authority: { hash: hash('sha256', authorityOf(id)), seconds: input.authoritySeconds },
    };
    const first = await this.submit(request, command, ({ episodes }) => {
      const { number, expiresAt } = episodes.get(id)!;
      return { id, number, expiresAt: expiresAt! };
    });
    return { ...first, authority: authorityOf(first.id) };
  }

  @Serves('recordSteps')
  @SavesOwnKey()
  recordSteps(
    @Req() request: AdmittedRequest,
    @Input() { id }: InputOf<'recordSteps'>,
  ): Promise<ReplyOf<'recordSteps'>> {
    return this.budget.holdRequest(request, async (body) => {
      request.json = await readJsonBytes(body);
      return this.submitSteps(request, id);
    });
  }

  @Serves('endEpisode')
  @SavesOwnKey()
  endEpisode(
    @Req() request: AdmittedRequest,
    @Input() input: InputOf<'endEpisode'>,
  ): Promise<ReplyOf<'endEpisode'>> {
    const command: RunCommand = {
      type: 'end-episode',
      episode: input.id,
      closing: closing(input, request.json!),
    };
    return this.submit(request, command, (_, [end]) => ended(input.id, end!));
  }

  @Serves('endRun')
  @SavesOwnKey()
  endRun(@Req() request: AdmittedRequest, @Input() input: InputOf<'endRun'>): Promise<ReplyOf<'endRun'>> {
    const command: RunCommand = { type: 'end-run', run: input.id, closing: closing(input, request.json!) };
    return this.submit(request, command, (_, [end]) => ended(input.id, end!));
  }

  @Serves('pinRun')
  @SavesOwnKey()
  pinRun(@Req() request: AdmittedRequest, @Input() { id }: InputOf<'pinRun'>): Promise<ReplyOf<'pinRun'>> {
    return this.submit(request, { type: 'pin-run', run: id, pinned: true }, () => ({ id, pinned: true }));
  }

  @Serves('unpinRun')
  @SavesOwnKey()
  unpinRun(
    @Req() request: AdmittedRequest,
    @Input() { id }: InputOf<'unpinRun'>,
  ): Promise<ReplyOf<'unpinRun'>> {
    return this.submit(request, { type: 'pin-run', run: id, pinned: false }, () => ({ id, pinned: false }));
  }

  private submitSteps(request: AdmittedRequest, id: string): Promise<ReplyOf<'recordSteps'>> {
    const { steps: sent, isArray } = stepsIn(request.json!);
    const fingerprint = this.dataKey.fingerprinter(request.caller.workspace.id, 'execution');
    const steps = sent.map((step) => ({
      ...step,
      executionKey: fingerprint(id, JSON.stringify(step.executionId)).slice(0, EXECUTION_KEY_LENGTH),
    }));
    const authorityHash = hash('sha256', request.headers[AUTHORITY_HEADER]?.toString() ?? '');
    return this.submit(
      request,
      { type: 'record-steps', episode: id, authorityHash, steps },
      ({ episodes }) => {
        const { executions } = episodes.get(id)!;
        const replies = steps.map(({ executionKey }) => ({ step: executions.get(executionKey)! }));
        return isArray ? replies : replies[0]!;
      },
    );
  }

  private submit<Reply>(
    request: AdmittedRequest,
    command: RunCommand,
    reply: Submission<Reply>['reply'],
  ): Promise<Reply> {
    const { workspace, actor } = request.caller;
    const keyed = keyOf(request, this.dataKey)?.(bodyHash(request.json!));
    return this.recorder.submit({ workspace, actor, command, keyed, reply }, request.json!.length);
  }
}

function ended(id: string, { change, rows }: Decided): ReplyOf<'endRun'> {
  return { id, endedAt: change.time, ignored: rows.length === 0 || undefined };
}
