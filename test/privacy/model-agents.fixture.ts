import { claudeAgent, codexThread } from './conversation.fixture';
import type { ModelAgent, ModelRow } from './model.fixture';

export const DEEDS = [
  'say',
  'prompt',
  'prompt',
  'spell',
  'resume',
  'resume',
  'cd',
  'read',
  'read',
  'search',
  'title',
  'summary',
  'compact',
  'delegate',
  'delegate',
  'report',
  'report',
  'fork',
  'point',
] as const;

export interface Deed {
  kind: (typeof DEEDS)[number];
  path: string;
  /** Picks a session, or between two ways of doing it. */
  other: number;
}

type About = Partial<ModelRow>;

/** All that a world's agents write, before Weir has read any of it. */
export class Script {
  readonly agents: Agent[] = [];
  readonly rows: ModelRow[] = [];

  constructor(readonly mark: () => string) {}

  start(source: string, cwd: string) {
    if (source === 'codex') return new Codex(this, cwd);
    return source === 'claude-code' ? new Claude(this, cwd) : new Poster(this, cwd);
  }
}

/** Writes each thing twice: as its client would, and as the model takes it. */
export abstract class Agent implements ModelAgent {
  readonly lines: { line: object; row: ModelRow }[] = [];
  readonly movesInTurn: boolean;
  readonly lineage: string[] = [];
  /** Under the transcripts' folder. Posted rows have none. */
  file?: string;
  /** It has reported. */
  isDone = false;
  /** Of its report: where it worked, and what it was shown. */
  protected readonly places = { touched: [] as string[], searched: [] as string[] };

  constructor(
    protected readonly script: Script,
    readonly source: string,
    protected cwd: string,
  ) {
    this.movesInTurn = source === 'claude-code';
    script.agents.push(this);
  }

  /** A deed that its client has no line for is left out. */
  abstract do(deed: Deed): void;

  protected write(about: About, lineOf: (mark: string) => object) {
    const mark = this.script.mark();
    const line = lineOf(mark);
    const isMarked = JSON.stringify(line).includes(mark);
    const row = {
      at: this.script.rows.length,
      mark: isMarked ? mark : undefined,
      agent: this,
      cwd: this.cwd,
      ...about,
    };
    this.script.rows.push(row);
    this.lines.push({ line, row });
    this.places.touched.push(this.cwd, ...((row.shows && row.touched) || []));
    this.places.searched.push(...((row.shows && row.searched) || []));
  }

  protected use(about: About, linesOf: (inCall: string, inResult: string) => object[]) {
    let lines: object[];
    const inResult = '<result>';
    this.write(about, (mark) => (lines = linesOf(mark, inResult))[0]);
    this.write({ ...about, shows: true }, (mark) =>
      JSON.parse(JSON.stringify(lines[1]).replace(inResult, mark)),
    );
  }

  protected reportOf(child: Agent): About {
    child.isDone = true;
    return { shows: true, copies: child, ...structuredClone(child.places) };
  }
}

class Claude extends Agent {
  private readonly client: ReturnType<typeof claudeAgent>;
  private readonly parent?: { agent: Claude; report: (text: string) => object };

  constructor(script: Script, cwd: string, from: { origin?: Claude; parent?: Claude; task?: Task } = {}) {
    super(script, 'claude-code', cwd);
    const { origin, parent, task } = from;
    this.client = task?.child ?? claudeAgent(cwd);
    const { id } = this.client;
    this.lineage.push(...(parent?.lineage ?? [id, ...(origin?.lineage ?? [])]));
    this.file = task?.file ?? `${id}.jsonl`;
    this.parent = parent && { agent: parent, report: task.report };
    const more = parent ? {} : { uuid: `in ${id}`, forkedFrom: origin && { sessionId: origin.client.id } };
    this.write({ isPrompt: !parent, hasId: !parent, forks: origin, promptedBy: parent }, (mark) =>
      this.client.prompt(mark, more),
    );
  }

  do({ kind, path, other }: Deed) {
    const { client, parent } = this;
    if (kind === 'say') this.write({}, client.say);
    else if (kind === 'read')
      this.use({ touched: [path] }, (description, text) =>
        client.use('Read', { file_path: path, description }, text),
      );
    else if (kind === 'search')
      this.use({ searched: [path] }, (description, text) =>
        client.use('Bash', { command: `grep -rh plum ${path}`, description }, text),
      );
    // Weir cannot tell a `cd` to where the session is from one that a late line shows as done already.
    else if (kind === 'cd' && path !== this.cwd) this.cd(path);
    else if (kind === 'compact')
      this.write({ retells: true }, (mark) => client.prompt(mark, { isCompactSummary: true }));
    else if (!parent) this.lead({ kind, path, other });
    else if (kind === 'prompt') this.write({ promptedBy: parent.agent }, client.prompt);
    else if (kind === 'report') {
      this.write({}, client.say);
      parent.agent.write(this.reportOf(this), parent.report);
    }
  }

  /** What only a main agent does. */
  private lead({ kind, path, other }: Deed) {
    const { client, script } = this;
    if (kind === 'resume') this.cwd = client.cwd = path;
    if (kind === 'prompt' || kind === 'resume') this.write({ isPrompt: true }, client.prompt);
    else if (kind === 'spell')
      this.write({ isPrompt: true, touched: [path] }, (mark) =>
        client.prompt(`${mark} keep out of ${path}/plan.md`),
      );
    else if (kind === 'title') this.write({ retells: true }, client.title);
    else if (kind === 'summary') {
      const summarises = script.agents.filter((one) => one instanceof Claude)[other]?.lineage[0] ?? 'nobody';
      this.write({ retells: true, summarises }, (summary) => ({
        type: 'summary',
        summary,
        leafUuid: `in ${summarises}`,
      }));
    } else if (kind === 'fork') new Claude(script, other % 2 ? path : this.cwd, { origin: this });
    else if (kind === 'delegate') {
      let task: Task;
      this.write({}, (mark) => (task = client.delegate(mark)).call);
      new Claude(script, this.cwd, { parent: this, task });
    }
  }

  /** The call is written in the old directory, and its result in the new. */
  private cd(path: string) {
    let result: object;
    this.write({ touched: [path] }, (description) => {
      const lines = this.client.use('Bash', { command: `cd ${path}`, description }, '');
      result = lines[1];
      return lines[0];
    });
    const left = this.cwd;
    this.cwd = this.client.cwd = path;
    this.write({ touched: [path], shows: true, left }, (stdout) => ({
      ...result,
      cwd: path,
      toolUseResult: { stdout },
    }));
  }
}

type Task = ReturnType<ReturnType<typeof claudeAgent>['delegate']>;

class Codex extends Agent {
  private readonly client: ReturnType<typeof codexThread>;
  private readonly parent?: Codex;

  constructor(script: Script, cwd: string, from: { origin?: Codex; parent?: Codex; base?: Codex } = {}) {
    super(script, 'codex', cwd);
    const { origin, parent, base } = from;
    this.client = codexThread(cwd, {
      forked_from_id: origin?.client.id,
      parent_thread_id: parent?.client.id,
      history_base: base && { thread_id: base.client.id },
    });
    this.parent = parent;
    this.lineage.push(this.client.id, ...((origin ?? parent)?.lineage ?? []));
    this.file = `rollout-2026-03-01T09-30-00-${this.client.id}.jsonl`;
    const [header] = this.client.start();
    this.write({ forks: origin, promptedBy: parent, copies: base, shows: true }, () => header);
    this.turn();
  }

  do({ kind, path, other }: Deed) {
    const { client, parent, script } = this;
    const run = (cmd: string) => (justification: string, text: string) =>
      client.use({ name: 'exec_command', arguments: JSON.stringify({ cmd, justification }) }, text);
    const cwd = other % 2 ? path : this.cwd;
    if (kind === 'say') this.write({}, client.say);
    else if (kind === 'read') this.use({ touched: [path] }, run(`cat ${path}`));
    else if (kind === 'search') this.use({ searched: [path] }, run(`grep -rh plum ${path}`));
    else if (kind === 'compact' || kind === 'title')
      this.write({ retells: true }, (message) => client.line('compacted', { message }));
    else if (kind === 'prompt') this.turn();
    else if (kind === 'delegate') new Codex(script, cwd, { parent: this });
    else if (parent) {
      if (kind === 'report') this.report();
    } else if (kind === 'spell') this.turn(path);
    else if (kind === 'fork') new Codex(script, cwd, { origin: this });
    else if (kind === 'point') new Codex(script, cwd, { origin: this, base: this });
    else if (kind === 'resume' || kind === 'cd') {
      this.cwd = path;
      this.turn();
    }
  }

  private turn(spelt?: string) {
    const { client, parent, cwd } = this;
    this.write({}, () => client.line('turn_context', { cwd }));
    this.write({ promptedBy: parent, touched: spelt && [spelt] }, (mark) =>
      client.prompt(spelt ? `${mark} keep out of ${spelt}/plan.md` : mark),
    );
  }

  private report() {
    const { client, parent } = this;
    this.write({}, (text) => client.line('event_msg', { type: 'task_complete', last_agent_message: text }));
    parent.write({}, () => parent.client.line('turn_context', { cwd: parent.cwd }));
    parent.write(this.reportOf(this), (completed) => {
      const body = JSON.stringify({ agent_path: client.id, status: { completed } });
      return parent.client.prompt(`<subagent_notification>\n${body}\n</subagent_notification>`);
    });
  }
}

class Poster extends Agent {
  constructor(script: Script, cwd: string, origin?: Poster) {
    super(script, 'bot', cwd);
    this.lineage.push(`posted-${script.agents.length}`, ...(origin?.lineage ?? []));
    this.post({ forks: origin }, { origins: origin && [origin.lineage[0]] });
  }

  do({ kind, path, other }: Deed) {
    if (kind === 'resume' || kind === 'cd') this.cwd = path;
    if (kind === 'read') this.post({ touched: [path], shows: true }, { paths: [path] });
    else if (kind === 'search') this.post({ searched: [path], shows: true }, { paths: [`${path}/**`] });
    else if (kind === 'fork') new Poster(this.script, other % 2 ? path : this.cwd, this);
    else this.post({}, {});
  }

  private post(about: About, more: object) {
    const { source, cwd, lineage } = this;
    const time = new Date(Date.UTC(2026, 2, 1, 0, 0, this.script.rows.length)).toISOString();
    this.write(about, (mark) => ({ id: mark, source, session: lineage[0], cwd, time, data: mark, ...more }));
  }
}
