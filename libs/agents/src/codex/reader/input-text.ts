import { insideTag } from '../../json';
import { touchSpelt } from '../../reading/output/touch-shown';
import { touchShellPaths } from '../../reading/shell/touch-shell-paths';
import type { Trail } from '../../reading/state/trail';

const INSTRUCTIONS_FOR = '# AGENTS.md instructions for ';
/** The client's own words, which name the same places in every session. */
const BOILERPLATE =
  /^\s{0,8}(?:<(?:environment_context|\w*[_ ]?instructions|collaboration_mode|model_switch|recommended_plugins|subagent_notification)>|# AGENTS\.md instructions)/i;
const MEMORY_SUMMARY = ['MEMORY_SUMMARY BEGINS', 'MEMORY_SUMMARY ENDS'] as const;
const EDITOR_CONTEXT = /^\s{0,8}# (?:Context from my IDE setup|Files mentioned by the user|Selected text)/;
const OPEN_TABS = /^## Open tabs:(?:\r?\n- .*)+/gm;
const EDITOR_FILE =
  /^## (?!Active selection|Open tabs)[^\n:]{1,512}: (\S.*)|^## Open tabs:((?:\r?\n- .*)+)/gm;

/** Adds the places of one text of a message to the model. */
export function readInputText(text: string, isUsers: boolean, trail: Trail): void {
  if (text.startsWith(INSTRUCTIONS_FOR)) {
    trail.line.touch(text.slice(INSTRUCTIONS_FOR.length).split('\n', 1)[0] ?? '');
  } else if (text.startsWith('<user_shell_command>')) readShellCommand(text, trail);
  else if (text.startsWith('<user_action>')) trail.show(undefined, [insideTag(text, 'results') ?? text]);
  else if (text.startsWith('<skill>')) trail.line.touch(insideTag(text, 'path') ?? '');
  else if (text.startsWith('<image ')) trail.line.touch(/ path="([^"]+)"/.exec(text)?.[1] ?? '');
  else if (!isUsers) {
    const [start, end] = [text.indexOf(MEMORY_SUMMARY[0]), text.lastIndexOf(MEMORY_SUMMARY[1])];
    if (start >= 0) touchSpelt(text.slice(start, end > start ? end : undefined), trail.line);
  } else if (!BOILERPLATE.test(text)) {
    if (EDITOR_CONTEXT.test(text)) touchEditorFiles(text, trail);
    touchSpelt(text, trail.spelt);
  }
}

function readShellCommand(text: string, trail: Trail): void {
  const places = trail.newPlaces();
  touchShellPaths(insideTag(text, 'command') ?? '', places);
  const call = places.toCall();
  trail.line.absorb(call);
  trail.show(call, [withoutHeader(insideTag(text, 'result') ?? '')]);
}

/** Codex puts a command's exit code and time above its output. */
export function withoutHeader(output: string): string {
  const end =
    /^\n?(?:(?:Chunk ID|Wall time|Exit code|Duration|Process|Script|Original token)\b.*\n){1,8}Output:\n/.exec(
      output,
    );
  return end ? output.slice(end[0].length) : output;
}

/** An open tab is only named. Any other file there may be the one that the selection is from. */
function touchEditorFiles(text: string, trail: Trail): void {
  const context = text.slice(0, Math.max(0, text.lastIndexOf('\n## My request')) || undefined);
  for (const [, file, tabs = ''] of context.matchAll(EDITOR_FILE)) {
    const paths =
      file === undefined ? tabs.split('\n').map((tab) => tab.slice(tab.indexOf(': ') + 1)) : [file];
    const places = file === undefined ? trail.spelt : trail.line;
    for (const path of paths) places.touch(path.trim().replace(/^- | \(lines? [\d-]+\)$/g, ''));
  }
  touchSpelt(context.replace(OPEN_TABS, ''), trail.line);
}
