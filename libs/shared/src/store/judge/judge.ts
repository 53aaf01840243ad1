import { Injectable } from '@nestjs/common';
import type { Subject } from '../../contracts/privacy';
import { Questions } from '../../platform/questions';
import type { VERDICTS, VerdictsQuestion } from '../../contracts/questions';
import type { SegmentIndex } from '../segments';
import { askVerdicts } from './ask-verdicts';
import { SubjectLists, type Unsaved } from './subject-lists';
import { type Ruling, rulingOn } from './ruling';
import { ScopeRulings } from './scope-rulings';

export interface JudgeOptions {
  /** If given, each ruling also says whether its rows lie outside these directories. */
  within?: string[];
  /** Set if the rows are for a sink. Rows of any other source are `outside`, unless `sources` is empty. */
  sink?: { sources: string[] };
  /** Judges by this erasure's target alone: exactly the rows that it covers are `ignore`. */
  alone?: VerdictsQuestion['alone'];
  unsaved?: Unsaved;
  /** The indexes are a page of the catalog, so their subject list is cached with that page. */
  isRepeated?: boolean;
}

export interface Judgement {
  /** The version of the rules behind the rulings. */
  version: number;
  /** By index, then by scope. */
  rulings: Ruling[][];
  /** For each index, the ancestors of its session. */
  origins: string[][];
  /** For each index, the sender to name when forwarding, so that another Weir keeps senders' rows apart. */
  statedSenders: (string | undefined)[];
}

/**
 * Gives rows their class, for capture, export, preview and query alike: it gathers everything they are
 * about, asks the policy service once for each distinct subject, and takes the strictest answer.
 */
@Injectable()
export class Judge {
  constructor(
    private readonly subjectLists: SubjectLists,
    private readonly questions: Questions<typeof VERDICTS>,
  ) {}

  async judge(workspaceId: string, indexes: SegmentIndex[], options: JudgeOptions = {}): Promise<Judgement> {
    const { within, sink, alone } = options;
    const subjectList =
      options.isRepeated && indexes.length > 0
        ? await this.subjectLists.kept(workspaceId, indexes)
        : await this.subjectLists.fresh(workspaceId, indexes, options.unsaved);
    const { version, verdicts } = await askVerdicts(
      this.questions,
      workspaceId,
      subjectList.subjects,
      within,
      alone,
    );
    const notable = new Map(
      Array.from(verdicts, ([subject, verdict]) => [subject, rulingOn(subject, verdict)]),
    );
    const sources = sink?.sources ?? [];
    for (const subject of otherSources(subjectList.subjects, sources))
      notable.set(subject, { class: 'full', ...notable.get(subject), outside: true });

    const rulings = new ScopeRulings(subjectList, notable, {
      hasWithin: within !== undefined,
      isNarrowed: within !== undefined || sources.length > 0,
      isForSink: sink !== undefined,
      isAlone: alone !== undefined,
    });
    return {
      version,
      rulings: indexes.map((_, at) => rulings.of(at)),
      origins: subjectList.entries.map(({ origins }) => origins),
      statedSenders: subjectList.entries.map(({ statedSender }) => statedSender),
    };
  }

  /** Returns a test of whether a cwd is at or under `directory`, in any spelling. With no directory, all pass. */
  async inDirectory(
    workspaceId: string,
    indexes: SegmentIndex[],
    directory: string | undefined,
  ): Promise<(cwd: string | null) => boolean> {
    if (directory === undefined) return () => true;
    const cwds = new Set<string>();
    for (const { scopes } of indexes) for (const { cwd } of scopes) if (cwd !== null) cwds.add(cwd);
    const subjects = [...cwds].map((cwd): Subject => `cwd:${cwd}`);
    const { verdicts } = await askVerdicts(this.questions, workspaceId, subjects, [directory]);
    const inside = new Set<string | null>([...cwds].filter((cwd) => !verdicts.get(`cwd:${cwd}`)?.outside));
    return (cwd) => inside.has(cwd);
  }
}

function otherSources(subjects: Subject[], sources: string[]): Subject[] {
  if (sources.length === 0) return [];
  const own = new Set(sources.map((source) => `source:${source.toLowerCase()}`));
  return subjects.filter((subject) => subject.startsWith('source:') && !own.has(subject.toLowerCase()));
}
