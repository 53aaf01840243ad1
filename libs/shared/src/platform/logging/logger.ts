import { ConsoleLogger, type LoggerService, type LogLevel } from '@nestjs/common';
import { printable } from '../../contracts/wording';
import { type EventName, EVENTS, type LogFields, safeFields } from './entries';

export const LOG_LEVELS = ['info', 'warn', 'error'] as const;
export type LogThreshold = (typeof LOG_LEVELS)[number];

const SEVERITIES: LogLevel[] = ['log', 'warn', 'error', 'fatal'];
const CONSOLE_METHODS = ['log', 'info', 'debug', 'warn', 'error', 'trace', 'dir'] as const;

class JsonLines extends ConsoleLogger {
  constructor(
    private readonly component: string,
    threshold: LogThreshold,
  ) {
    super({ json: true, logLevels: SEVERITIES.slice(LOG_LEVELS.indexOf(threshold)) });
  }

  write(event: EventName, facts: LogFields): void {
    const [level, message] = EVENTS[event];
    if (this.isLevelEnabled(level))
      this.printMessages([{ event, message, ...safeFields(facts) }], '', level, 'stderr');
  }

  protected override getJsonLogObject(
    ...[entry, { logLevel }]: Parameters<ConsoleLogger['getJsonLogObject']>
  ): ReturnType<ConsoleLogger['getJsonLogObject']> {
    const level = logLevel === 'log' ? 'info' : logLevel;
    return {
      time: new Date().toISOString(),
      level,
      component: this.component,
      ...(entry as object),
    } as never;
  }
}

let json: JsonLines | undefined;

/**
 * The only way to write to the log, which is standard error. In a cluster an entry is the event's fixed sentence and
 * the fields that pass their filters. A laptop prints `forTerminal` instead, if it is given.
 */
export function report(event: EventName, facts: LogFields = {}, forTerminal?: string): void {
  if (json) json.write(event, facts);
  else if (forTerminal !== undefined)
    process.stderr.write(`${new Date().toISOString()} ${printableLines(forTerminal)}\n`);
}

/** Escapes control characters, as a message may quote a path or a reply. Only stack frames keep their own lines. */
function printableLines(text: string): string {
  return text
    .split(/\n(?= {4}at )/)
    .map(printable)
    .join('\n');
}

/** From now on, console output, warnings and crashes all go through `report`. */
export function logAsJson(component: string, threshold: LogThreshold): void {
  json = new JsonLines(component, threshold);
  for (const method of CONSOLE_METHODS) console[method] = withhold;
  process.removeAllListeners('warning').on('warning', withhold);
  // Node would print the error with all its members, such as a statement's parameters.
  process.on('uncaughtException', (error) => {
    report('crashed', { error });
    process.exit(1);
  });
}

function withhold(text: unknown, context: unknown = 'weir'): void {
  const error = text instanceof Error ? text : new Error();
  report('text-withheld', { error }, json ? undefined : `${String(context)}: ${String(text)}`);
}

/** For NestJS, and any code that uses its `Logger`. The last argument is the logger's name. */
export const frameworkLogger: LoggerService = {
  log: () => undefined,
  warn: (text: unknown, ...more: unknown[]) => withhold(text, more.at(-1)),
  error: (text: unknown, ...more: unknown[]) => withhold(text, more.at(-1)),
  fatal: (text: unknown, ...more: unknown[]) => withhold(text, more.at(-1)),
};
