import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'shell-quote';
import { Random } from '../../bench/corpus/random';
import type { Outcome } from '../support/client';
import { chooseHarm, type Group, type Victims } from './harm';
import { checkNoLeak, missingRows } from './inspection';
import { buildScene, type Scene, setUpAgain } from './scene';
import { Snapshot } from './snapshot';
import { Finding, type User } from './user';

const MOST_ROUNDS = 5;
/** How Weir owns up to rows that no repair can bring back. */
const SAYS_LOST = /lost for good|they are lost/;
const SAYS_RULES_ARE_GONE = /Set the rules and erase again/;
const NEXT_STEP = /\brun "(weir [^"]+)"/gi;

export const ENDINGS = ['right results', 'repaired', 'repaired, with a stated loss', 'failed'] as const;
type Ending = (typeof ENDINGS)[number];

export interface Result {
  seed: number;
  group: Group;
  harm: string;
  ending: Ending;
  /** The commands that Weir named, in order. */
  remedies: string[];
  finding?: string;
  log: string;
}

interface Complaint {
  code?: string;
  remedy?: string;
}

/** Damages one file of the same home and targets, case after case, and does what Weir then says. */
export class Trial {
  private constructor(
    private readonly user: User,
    readonly scene: Scene,
    private readonly snapshot: Snapshot,
    private readonly victims: Victims,
  ) {}

  /** Throws unless the undamaged home delivers every row with no repair. */
  static async prepare(user: User): Promise<Trial> {
    const { root, home } = user;
    const scene = await buildScene(user);
    const snapshot = new Snapshot([home, join(root, 'targets')], join(root, 'snapshot'));
    const inUse = new Set<string>();
    const trial = new Trial(user, scene, snapshot, { root, home, files: snapshot.files, inUse });

    const reads = join(root, 'reads');
    Object.assign(user.env, {
      NODE_OPTIONS: `--require "${join(__dirname, 'reads.preload.js')}"`,
      WEIR_TEST_READS_FILE: reads,
    });
    snapshot.putBack();
    if ((await trial.recover([])) !== 'right results')
      throw new Finding('The undamaged home needed a repair.');
    delete user.env.NODE_OPTIONS;
    for (const path of readFileSync(reads, 'utf8').split('\n')) inUse.add(path);
    return trial;
  }

  async run(seed: number): Promise<Result> {
    const { group, description: harm, apply } = chooseHarm(this.victims, new Random(seed));
    this.snapshot.putBack();
    apply();
    this.user.log = [];
    const remedies: string[] = [];
    const outcome = await this.recover(remedies).then(
      (ending) => ({ ending }),
      (error: Error) => ({ ending: 'failed' as const, finding: error.message }),
    );
    return { seed, group, harm, remedies, ...outcome, log: this.user.log.join('\n') };
  }

  private async recover(remedies: string[]): Promise<Ending> {
    const { user, scene } = this;
    let told = '';
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const next = await user.whileOpen(async () => {
        const named = await this.work();
        await checkNoLeak(user);
        return named.length > 0 ? named : missingRows(user, scene);
      });
      if (next instanceof Set) {
        if (next.size === 0) return remedies.length > 0 ? 'repaired' : 'right results';
        const recoverable = [...next].filter((id) => !scene.onlyCopies.has(id));
        if (recoverable.length > 0)
          throw new Finding(`${recoverable.length} rows that have a copy are missing: ${recoverable[0]}`);
        if (!SAYS_LOST.test(told)) throw new Finding(`${next.size} rows were lost without a word.`);
        return 'repaired, with a stated loss';
      }
      for (const remedy of next) told += await this.follow(remedy, remedies);
    }
    throw new Finding('The remedies did not work.');
  }

  /** Runs a remedy, and then whatever that says to do next. Gives all that they printed. */
  private async follow(remedy: string, remedies: string[]): Promise<string> {
    const { user, scene } = this;
    const queue: string[] = [];
    const run = async (command: string): Promise<string> => {
      remedies.push(command);
      const { stdout, stderr } = await user.run(...(parse(command).slice(1) as string[]), '--yes');
      const printed = stdout + stderr;
      const named = Array.from(printed.matchAll(NEXT_STEP), ([, next]) => next!);
      const steps = SAYS_RULES_ARE_GONE.test(printed) ? [...setUpAgain(user, scene), ...named] : named;
      for (const step of steps) if (step !== remedy && !queue.includes(step)) queue.push(step);
      return printed;
    };
    let told = await run(remedy);
    if (queue.length === 0) return told;
    await user.whileOpen(async () => {
      for (const command of queue) told += await run(command);
    });
    return told;
  }

  /** A day's use. Gives the remedies that Weir names, and none if all went well. */
  private async work(): Promise<string[]> {
    const synced = await this.user.run('sync', '--json');
    const examined = await this.user.run('doctor', '--json');
    if (synced.status === 0 && examined.status === 0) return [];
    const complaints = [synced, examined].flatMap(complaintsIn);
    if (complaints.some(({ code }) => code === 'internal')) throw new Finding('The damage was not named.');
    const remedies = complaints.flatMap(({ remedy }) => (remedy?.startsWith('weir ') ? remedy : []));
    if (remedies.length === 0) throw new Finding('No remedy was named.');
    return [...new Set(remedies)];
  }
}

function complaintsIn({ status, stdout }: Outcome): Complaint[] {
  if (status === 0) return [];
  const reply = JSON.parse(stdout) as Complaint & { faults?: Complaint[]; export?: { failed: Complaint[] } };
  return reply.faults ?? reply.export?.failed ?? [reply];
}
