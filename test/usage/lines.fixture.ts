import { createHash } from 'node:crypto';

export const WORK = '/work/shop';
export const DIARY = '/home/ada/diary';
const START_MS = Date.UTC(2026, 2, 1, 9);

export const at = (seconds: number) => new Date(START_MS + seconds * 1000).toISOString();

/** A version 7 UUID, as Codex makes at that second. */
export function idAt(seconds: number, name = '') {
  const time = (START_MS + Math.round(seconds * 1000)).toString(16).padStart(12, '0');
  const rest = createHash('sha256').update(name).digest('hex');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${rest.slice(0, 3)}-8${rest.slice(3, 6)}-${rest.slice(6, 18)}`;
}

/** One record of a Claude reply, with 3 tokens of input, 500 read from the cache and 40 written to it. */
export function record(sessionId: string, id: string, output: number, more = {}, message = {}) {
  const usage = {
    input_tokens: 3,
    output_tokens: output,
    cache_read_input_tokens: 500,
    cache_creation_input_tokens: 40,
  };
  return {
    parentUuid: null,
    type: 'assistant',
    sessionId,
    cwd: WORK,
    uuid: `${id}-${output}`,
    timestamp: at(output),
    requestId: `req-${id}`,
    message: { id, role: 'assistant', model: 'claude-test', content: [], usage, ...message },
    ...more,
  };
}

export function userLine(sessionId: string, second: number, isResult = false) {
  const content = isResult ? [{ type: 'tool_result', tool_use_id: 'call', content: 'done' }] : 'go on';
  const place = { parentUuid: null, sessionId, cwd: WORK, uuid: `user-${second}`, timestamp: at(second) };
  return { ...place, type: 'user', message: { role: 'user', content } };
}

/** A sub-agent's line, as its parent's transcript has it a moment later. */
export function progress({ sessionId, cwd, agentId, type, uuid, timestamp, requestId, message }) {
  return {
    ...{ parentUuid: null, type: 'progress', sessionId, cwd, uuid: `progress-${uuid}` },
    timestamp: new Date(Date.parse(timestamp) + 5).toISOString(),
    data: { type: 'agent_progress', agentId, message: { type, uuid, timestamp, requestId, message } },
  };
}

/** Writes a Codex thread. Each reply has 100 tokens of input, 60 of them cached. */
export class Thread {
  readonly lines: { timestamp: string; type: string; payload: object }[] = [];
  private total = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };
  private info: object | null = null;

  /** Older clients' ids tell no time. */
  constructor(
    public now: number,
    readonly isDated = true,
    readonly id = isDated ? idAt(now, 'thread') : `thread-${now}`,
    meta = {},
  ) {
    this.add('session_meta', { id, cwd: WORK, ...meta });
  }

  add(type: string, payload: object, seconds = 0.001) {
    this.lines.push({ timestamp: at((this.now += seconds)), type, payload });
    return this;
  }

  /** As Codex does, it begins by repeating the last count, or with none. */
  turn(model = 'gpt-test', cwd = WORK) {
    const turn_id = this.isDated ? idAt(this.now + 5, this.id) : undefined;
    this.add('event_msg', { type: 'task_started', turn_id }, 5).add('turn_context', { turn_id, cwd, model });
    return this.add('event_msg', { type: 'token_count', info: this.info }, 0.3);
  }

  reply(output_tokens: number, { hasLast = true } = {}) {
    const last = { input_tokens: 100, cached_input_tokens: 60, output_tokens };
    for (const name in last) this.total[name] += last[name];
    this.info = { total_token_usage: { ...this.total }, last_token_usage: hasLast ? last : undefined };
    return this.add('event_msg', { type: 'token_count', info: this.info }, 2);
  }

  /** The line that newer clients write for each response. */
  recorded(output_tokens: number, model?: string) {
    const usage = { input_tokens: 100, cached_input_tokens: 60, output_tokens };
    return this.add('token_usage_record', {
      thread_id: this.id,
      response_id: `resp-${this.lines.length}`,
      model,
      usage,
    });
  }

  reset() {
    this.total = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };
    this.info = null;
    return this;
  }

  /** `pace` is the seconds between replayed lines. With null they keep their times. */
  fork(now: number, { pace = 0 as number | null, isSpawned = false, hasHeaders = true } = {}) {
    const source = { subagent: { thread_spawn: { parent_thread_id: this.id } } };
    const fork = new Thread(
      now,
      this.isDated,
      undefined,
      isSpawned ? { source } : { forked_from_id: this.id },
    );
    for (const line of this.lines.filter(({ type }) => hasHeaders || type !== 'session_meta')) {
      if (pace === null) fork.lines.push(line);
      else fork.add(line.type, line.payload, pace);
    }
    return Object.assign(fork, { total: { ...this.total }, info: this.info });
  }

  rows(cwd = WORK) {
    return this.lines.map((data, line) => {
      cwd = (data.type === 'turn_context' && data.payload['cwd']) || cwd;
      return { id: line, source: 'codex', session: this.id, cwd, time: data.timestamp, data };
    });
  }
}

/** Claude lines as another Weir, or any sender, posts them. */
export const claudeRows = (...lines) =>
  lines.map((data) => ({
    source: 'claude-code',
    session: data.sessionId,
    cwd: data.cwd,
    time: data.timestamp,
    data,
  }));

/** Output tokens by key. */
export const outputs = (lines): Record<string, number> =>
  Object.fromEntries(lines.map(({ key, output }) => [key, output]));
