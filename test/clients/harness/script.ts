// A script is plain data, because it is sent to a program in another network namespace.

/** In an answer or a written text, stands for the last thing that a tool or a sub-agent told the model. */
export const LAST_RESULT = '{last result}';

export type Step =
  | { do: 'read'; file: string }
  | { do: 'write'; file: string; text: string }
  | { do: 'search'; pattern: string; dir: string }
  | { do: 'shell'; command: string; dir?: string }
  /** Its result is the sub-agent's answer, which in the background comes as a notification. */
  | { do: 'delegate'; script: Script; background?: boolean };

/** What the model does when it is given this prompt, which no other script of the turn may contain. */
export interface Script {
  prompt: string;
  steps?: Step[];
  answer: string;
}

/** One run of the client. After the first, it resumes the latest session unless it forks it. */
export type Turn = { cwd: string } & (({ session?: 'fork' } & Script) | { session: 'compact' });

export interface Play {
  client: string;
  /** The node_modules folder that holds the clients. */
  modules: string;
  home: string;
  turns: Turn[];
  /** The network namespace of whoever asks, in which no client may run. */
  outerNetwork: string;
}

export interface Usage {
  input: number;
  cacheRead: number;
  output: number;
}

export interface Played {
  /** For each turn. */
  sessions: string[];
  /** What the model reported, over all its replies. */
  usage: Usage;
}
