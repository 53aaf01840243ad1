import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withDatabase } from '../../apps/server/src/upkeep';
import { Command, deliveredLines, jsonLines, Laptop } from '../support';

/** A laptop whose home the released Weir writes first. */
export class OldHome extends Laptop {
  readonly old = new Command(this.env, this.home, process.env.WEIR_TEST_RELEASED);
  readonly shop = this.mkdir('work/shop');
  readonly diary = this.mkdir('diary');

  /** Adds lines to a transcript under `~/.claude/projects`. */
  claude(name: string, lines: (object | string)[]) {
    return this.append(join('.claude/projects/shop', name), lines);
  }

  codex(id: string, lines: object[]) {
    return this.append(`.codex/sessions/2026/03/01/rollout-2026-03-01T09-30-00-${id}.jsonl`, lines);
  }

  /** The words like `SHIPS-before` that a sink has, once for each row that holds one, sorted. */
  marks(sink: string) {
    return marksIn(deliveredLines(this.path(sink)));
  }

  /** While no Weir runs. It does not migrate. */
  alter(...statements: string[]) {
    return withDatabase(this.weirHome, async ({ dataSource }) => {
      for (const sql of statements) await dataSource.query(sql);
    });
  }

  private append(name: string, lines: (object | string)[]) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    appendFileSync(this.path(name), jsonLines(lines));
    return this.path(name);
  }
}

export const marksIn = (lines: string[]) =>
  lines.flatMap((line) => [...new Set(line.match(/\b(?:SHIPS|STAYS)-[a-z\d-]+/g))]).sort();

/** Only today's redactor knows this form. */
export const SECRET = ['Zq7', 'vN2xKp9', 'Lw4Rt'].join('');
export const WITH_SECRET = `POSTGRES_PASSWORD: ${SECRET}`;
