// The program inside the namespace, where the model must be too. It reads a Play and prints what was Played.
import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { CLIENTS } from './clients';
import type { Launch } from './clients/client';
import { assertIsolated, CLEAN_ENVIRONMENT } from './isolation';
import { serveModel } from './model-server';
import type { Play, Played } from './script';
import { ScriptedModel } from './scripted-model';

/** This only ends a hang. */
const TURN_LIMIT_MS = 120_000;

async function perform(play: Play): Promise<Played> {
  assertIsolated(play.home, play.outerNetwork);
  const client = CLIENTS.find(({ name }) => name === play.client)!;
  const sessions: string[] = [];
  let model: ScriptedModel;
  const { url, usage } = await serveModel(client.dialect, (conversation) => model.reply(conversation));

  for (const turn of play.turns) {
    model = new ScriptedModel(client, turn.session === 'compact' ? undefined : turn);
    const stdout = await run(client.launch(turn, url, sessions.at(-1)), turn.cwd, play);
    if (model.unanswered.length > 0) {
      throw new Error(
        `${client.name} ended before the answer to "${model.unanswered.join('", "')}": ${stdout}`,
      );
    }
    sessions.push(client.sessionIn(stdout));
  }
  return { sessions, usage };
}

async function run({ program, args, env }: Launch, cwd: string, { modules, home }: Play): Promise<string> {
  const temporary = join(home, 'tmp');
  mkdirSync(temporary, { recursive: true });
  const running = promisify(execFile)(join(modules, program), args, {
    cwd,
    env: { ...CLEAN_ENVIRONMENT, HOME: home, PWD: cwd, TMPDIR: temporary, SHELL: '/bin/bash', ...env },
    timeout: TURN_LIMIT_MS,
    killSignal: 'SIGKILL',
    maxBuffer: 64 * 1024 * 1024,
  });
  running.child.stdin!.end();
  return (await running).stdout;
}

void json(process.stdin)
  .then((play) => perform(play as Play))
  .then((played) => console.log(JSON.stringify(played)));
