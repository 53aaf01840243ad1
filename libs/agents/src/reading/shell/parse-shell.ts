export interface Word {
  text: string;
  /** The shell would expand a wildcard, a brace or a variable in it. */
  expands: boolean;
}

export interface Command {
  words: Word[];
  /** The files after `<` and `>`. */
  redirects: Word[];
  /** Here-documents and here-strings. */
  input: string[];
  /** Its standard input is the output of the command before it. */
  piped: boolean;
  /** Its output is the input of what follows. */
  pipes: boolean;
  /** Its output goes into a file or a substitution. */
  isDiverted: boolean;
}

export const HERE: Word = { text: '.', expands: false };

/** A nested script is a subshell or a substitution: a `cd` inside it ends with it. */
export type Script = (Command | Script)[];

interface Heredoc {
  delimiter: string;
  command: Command;
}

const MAX_NESTING = 32;
/** An agent is nearly always started at the top of its repository. */
const PRINTS_CWD = ['pwd', 'git rev-parse --show-toplevel'];
const PLAIN = /[^\s'"`\\$;&|<>()]+/y;
const PLAIN_IN_QUOTES = /[^"`\\$]+/y;
const REDIRECT = /<<<|<<-?|[<>]&[\d-]|&?>[>|&]?|<>?/y;
const WINDOWS_WORD = /^(?:-[\w-]+[=:])?(?:[a-z]:|\.\.?$|\.\.?\\|~$|~\\|\$env:|\$HOME$|\$HOME\\|%\w+%|\\\\)/i;

/** Parses POSIX shell, and PowerShell as far as it looks alike, in one pass. It never fails. */
export function parseShell(source: string, onWindows: boolean): Script {
  return new ShellParser(source, onWindows).script(undefined, 0);
}

export function commandOf(words: Word[], piped = false): Command {
  return { words, redirects: [], input: [], piped, pipes: false, isDiverted: false };
}

/** The path that a lone `echo`, `realpath` or `dirname` prints for its one argument. */
function printedPath(script: Script): string | undefined {
  const [command, ...others] = script.filter((step): step is Command => !Array.isArray(step));
  if (!command || others.length > 0) return undefined;
  const [program, path, ...more] = command.words.map(({ text }) => text).filter((text) => text[0] !== '-');
  if (path === undefined || more.length > 0) return undefined;
  if (program === 'dirname') return `${path}/..`;
  return /^(?:echo|printf|realpath|readlink)$/.test(program!) ? path : undefined;
}

class ShellParser {
  private at = 0;
  private substitutions = 0;
  private heredocs: Heredoc[] = [];

  constructor(
    private readonly source: string,
    private readonly onWindows: boolean,
  ) {}

  script(closer: string | undefined, depth: number): Script {
    const script: Script = [];
    let command = commandOf([]);
    const endCommand = (piped: boolean): void => {
      const empty = command.words.length === 0 && command.redirects.length === 0;
      command.pipes = piped;
      command.isDiverted ||= this.substitutions > 0;
      if (!empty) script.push(command);
      command = commandOf([], piped || (empty && command.piped));
    };
    while (this.at < this.source.length) {
      const char = this.source.charAt(this.at);
      const next = this.source.charAt(this.at + 1);
      if (char === closer) {
        this.at++;
        break;
      } else if (char === '(' && depth < MAX_NESTING) {
        const isSubstituted = /[<>=]/.test(this.source.charAt(this.at++ - 1));
        script.push(isSubstituted ? this.substituted(')', depth) : this.script(')', depth + 1));
        // A function's body follows its name.
        if (this.source.startsWith('()', this.at - 2)) endCommand(false);
      } else if (char === '<' || char === '>' || (char === '&' && next === '>')) {
        this.redirect(command, script, closer, depth);
      } else if (';&|()\n'.includes(char)) {
        this.at += char === '|' && next === '|' ? 2 : 1;
        endCommand(char === '|' && next !== '|');
        if (char === '\n') this.readHeredocs();
      } else if (char === '#') {
        this.at = this.endOfLine();
      } else if (char === ' ' || char.trim() === '') {
        this.at++;
      } else if (char === '\\' && next === '\n') {
        this.at += 2;
      } else {
        const word = this.word(script, closer, depth);
        const isDescriptor = this.source[this.at] === '>' && /^\d$/.test(word.text);
        if (!isDescriptor) command.words.push(word);
      }
    }
    endCommand(false);
    return script;
  }

  private redirect(command: Command, script: Script, closer: string | undefined, depth: number): void {
    const isOfErrors = /(?:^|\s)2$/.test(this.source.slice(Math.max(0, this.at - 2), this.at));
    const operator = this.take(REDIRECT);
    if (/&[\d-]$/.test(operator)) return;
    while (this.source[this.at] === ' ') this.at++;
    const target = this.word(script, closer, depth);
    if (operator === '<<<') command.input.push(target.text);
    // `1 << 2` is arithmetic.
    else if (operator.startsWith('<<')) {
      if (/^\D/.test(target.text)) this.heredocs.push({ delimiter: target.text, command });
    } else {
      command.redirects.push(target);
      command.isDiverted ||= operator.includes('>') && !isOfErrors && target.text !== '/dev/null';
    }
  }

  private readHeredocs(): void {
    for (const { delimiter, command } of this.heredocs.splice(0)) {
      const start = this.at;
      let end = this.source.length;
      while (this.at < end) {
        const lineStart = this.at;
        this.at = this.endOfLine() + 1;
        if (this.source.slice(lineStart, this.at).trim() === delimiter) end = lineStart;
      }
      command.input.push(this.source.slice(start, end));
    }
  }

  private word(script: Script, closer: string | undefined, depth: number): Word {
    const word: Word = { text: '', expands: false };
    let quoted = false;
    let keepsBackslashes: boolean | undefined;
    while (this.at < this.source.length) {
      const plain = this.take(quoted ? PLAIN_IN_QUOTES : PLAIN);
      word.text += plain;
      if (!quoted && /[*?{]/.test(plain)) word.expands = true;
      const char = this.source.charAt(this.at);
      const next = this.source.charAt(this.at + 1);
      if (char === '"') {
        quoted = !quoted;
        this.at++;
      } else if (char === "'") {
        const end = this.source.indexOf("'", this.at + 1);
        word.text += this.source.slice(this.at + 1, end < 0 ? undefined : end);
        this.at = end < 0 ? this.source.length : end + 1;
      } else if (char === '\\') {
        keepsBackslashes ??= this.onWindows || WINDOWS_WORD.test(word.text || `\\${next}`);
        const escapes = keepsBackslashes ? next === ' ' && !quoted : !quoted || '"\\$`\n'.includes(next);
        if (!escapes || next !== '\n') word.text += escapes ? next : char;
        this.at += escapes ? 2 : 1;
      } else if ((char === '`' && closer !== '`') || (char === '$' && next === '(')) {
        word.text += this.substitution(script, depth);
        word.expands = true;
      } else if (char === '$') {
        this.at++;
        if (!quoted && next === "'") continue;
        word.text += char;
        word.expands = true;
      } else break;
    }
    return word;
  }

  /** Returns the output, or a variable that stands for it. */
  private substitution(script: Script, depth: number): string {
    const closer = this.source[this.at] === '`' ? '`' : ')';
    this.at += closer === '`' ? 1 : 2;
    const isCwd = PRINTS_CWD.some((command) => this.source.startsWith(command + closer, this.at));
    const inner = depth < MAX_NESTING ? this.substituted(closer, depth) : [];
    script.push(inner);
    return isCwd ? '${PWD}' : (printedPath(inner) ?? '${_}');
  }

  private substituted(closer: string, depth: number): Script {
    this.substitutions++;
    const script = this.script(closer, depth + 1);
    this.substitutions--;
    return script;
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.source)) return '';
    const start = this.at;
    this.at = pattern.lastIndex;
    return this.source.slice(start, this.at);
  }

  private endOfLine(): number {
    const end = this.source.indexOf('\n', this.at);
    return end < 0 ? this.source.length : end;
  }
}
