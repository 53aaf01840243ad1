import { brotliDecompressSync } from 'node:zlib';
import { Injectable } from '@nestjs/common';
import { type CopyQuestion, READ_SINK_COPY, VERDICTS } from '@weir/shared/contracts/questions';
import { lookupKey } from '@weir/shared/platform/sealing';
import { eachLine } from '@weir/shared/store/segments';
import { Settings } from '@weir/shared/platform/settings';
import { Questions } from '@weir/shared/platform/questions';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { findFiles } from '../../intake/files/find-files';
import { ReaderThread } from '../../intake/files/reader-thread';
import { type Draft, linesOf } from '../../rows/drafts/draft';

const PLACE_IN_FILE = /,"file":"(?:[^"\\]|\\.)*"(?:,"line":\d+)?$/;

/** Finds copies of rows for a repair, in transcripts and sinks. It does not decide whether they may be stored. */
@Injectable()
export class RowSources {
  constructor(
    private readonly reader: ReaderThread,
    private readonly settings: Settings,
    private readonly questions: Questions<typeof READ_SINK_COPY | typeof VERDICTS>,
  ) {}

  /** Reads the transcripts under `paths` from their start, and keeps the drafts of these sessions. */
  async transcripts(
    { workspace, actor }: Caller,
    paths: string[],
    sessionKeys: string[],
  ): Promise<Map<string, Draft[]>> {
    const drafts = new Map(sessionKeys.map((key): [string, Draft[]] => [key, []]));
    const { machine } = this.settings;
    if (!machine || sessionKeys.length === 0) return drafts;
    const { redact } = await this.questions.ask(VERDICTS, { workspaceId: workspace.id, subjects: [] });
    const { files } = findFiles(paths, false);
    for await (const { parts } of this.reader.read({ files, actor, machine, redacts: redact }))
      for (const draft of parts.flatMap((part) => part.drafts))
        drafts.get(lookupKey(draft.index.session))?.push(draft);
    return drafts;
  }

  /** The session's lines in each sink's deliveries of a segment. */
  async *sinkCopies(question: Omit<CopyQuestion, 'copy' | 'offset'>): AsyncGenerator<Buffer[]> {
    for (let copy = 0; ; copy++) {
      let packed = Buffer.alloc(0);
      for (let isLast = false; !isLast;) {
        const piece = await this.questions.ask(READ_SINK_COPY, {
          ...question,
          copy,
          offset: packed.length,
        });
        if (!piece) return;
        packed = Buffer.concat([packed, Buffer.from(piece.bytes, 'base64')]);
        ({ isLast } = piece);
      }
      yield [...eachLine(brotliDecompressSync(packed))];
    }
  }
}

/** The drafts' lines in today's form, and then as an older Weir stored them, without `file` and `line`. */
export async function* formsOf(drafts: Draft[]): AsyncGenerator<Buffer[]> {
  const lines = (await Promise.all(drafts.map(linesOf))).flat();
  yield lines;
  yield lines.map((line) => {
    const end = line.indexOf(',"paths":');
    return Buffer.concat([
      Buffer.from(line.toString('utf8', 0, end).replace(PLACE_IN_FILE, '')),
      line.subarray(end),
    ]);
  });
}
