import type { JsonObject } from '../../json';

/**
 * - `announced`: a header or an environment block has just given the cwd.
 * - `confirmed`: a `turn_context` has.
 * - `running`: the model is at work there.
 * - `between`: the next turn may be anywhere, and has not said where yet.
 */
type Phase = 'announced' | 'confirmed' | 'running' | 'between';

export interface SavedTurn {
  phase: Phase;
  marked: boolean;
}

/** Codex writes a turn's instructions, and in some versions its prompt, before it states the turn's cwd. */
export class Turn {
  phase: Phase;
  /** This client marks where turns start. Without marks, any reply may have been the last of its turn. */
  private marked: boolean;

  constructor(saved: SavedTurn | undefined) {
    this.phase = saved?.phase ?? 'announced';
    this.marked = saved?.marked ?? false;
  }

  observe(item: JsonObject): void {
    switch (item.type) {
      case 'task_started':
      case 'turn_started':
        this.marked = true;
        if (this.phase === 'running') this.phase = 'between';
        break;
      case 'task_complete':
      case 'turn_complete':
      case 'turn_aborted':
        this.phase = 'between';
        break;
      case 'message':
      case 'agent_message':
      case 'reasoning':
      case 'function_call':
      case 'custom_tool_call':
        this.phase = this.marked ? 'running' : 'between';
    }
  }

  save(): SavedTurn {
    return { phase: this.phase, marked: this.marked };
  }
}
