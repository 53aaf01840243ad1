import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { claudeAgent } from '../privacy/conversation.fixture';
import { deliveredLines, jsonLines, Laptop } from '../support';

/** A laptop whose rows say by a word like `SHIPS-shop` or `STAYS-diary` whether a sink may have them. */
export class UsedLaptop extends Laptop {
  readonly out = this.path('out');
  readonly database = join(this.weirHome, 'database');

  /** Writes a new Claude Code session, and gives its id. */
  record(cwd: string, write: (agent: ReturnType<typeof claudeAgent>) => object[]) {
    const agent = claudeAgent(this.mkdir(cwd));
    this.write(`.claude/projects/work/${agent.id}.jsonl`, jsonLines(write(agent)));
    return agent.id;
  }

  /** Once for each row that holds one, sorted. */
  marks(target = this.out) {
    return marksIn(deliveredLines(target).join('\n'));
  }

  /** The problem with which a command fails. */
  async refusal(...args: string[]) {
    const { status, stdout, stderr } = await this.run(...args, '--json');
    expect([status, stderr]).toEqual([1, expect.not.stringMatching(/^ +at /m)]);
    return JSON.parse(stdout);
  }

  backUpDatabase() {
    cpSync(this.database, this.path('backup'), { recursive: true });
  }

  putBackupBack() {
    rmSync(this.database, { recursive: true });
    cpSync(this.path('backup'), this.database, { recursive: true });
  }
}

export const marksIn = (text: string) =>
  text
    .split('\n')
    .flatMap((line) => [...new Set(line.match(/\b(?:SHIPS|STAYS|GONE)-[a-z-]+/g))])
    .sort();
