import { ROUTES } from '../../contracts/routes';

/** Every sentence that a cluster's log can hold. */
// prettier-ignore
export const EVENTS = {
  started: ['log', 'The service has started.'],
  request: ['log', 'A request has ended.'],
  ready: ['log', 'The service is ready again.'],
  upgrading: ['log', 'Rows that an older Weir stored are being upgraded. Sinks wait for them.'],
  upgraded: ['log', 'The rows that an older Weir stored have been upgraded.'],
  draining: ['log', 'The service is finishing its work, and will stop.'],
  stopped: ['log', 'The service has stopped.'],
  'not-ready': ['warn', 'The service is not ready.'],
  'stop-cut-short': ['warn', 'Some work did not end in time. Another replica will take it up.'],
  'safeguards-damaged': ['warn', "A file of the home's safeguards is missing or damaged."],
  'task-failed': ['warn', 'Background work failed, and will be tried again.'],
  'ingress-waiting': ['warn', 'The messages on an ingress topic are waiting.'],
  'workspace-missing': ['warn', 'A workspace in WEIR_EXPORTER_WORKSPACES does not exist. It will be served once it does.'],
  'kafka-failed': ['warn', 'Kafka failed, and will be tried again.'],
  'kafka-login-refused': ['error', 'Kafka refused the login. Check WEIR_KAFKA_SASL_MECHANISM, _USERNAME and _PASSWORD.'],
  'kafka-untrusted': ['error', "Kafka's certificate is not trusted. Check WEIR_KAFKA_TLS_CA_FILE, and the names in WEIR_KAFKA_BROKERS."],
  'kafka-access-denied': ['error', 'Kafka denied access. Its ACLs must cover the topics and groups that begin with WEIR_KAFKA_PREFIX.'],
  'topic-refused': ['warn', "Kafka refused to create a topic. Check the brokers' default replication and their topic policy."],
  'text-withheld': ['warn', 'Some code wrote free text, which is left out.'],
  'question-failed': ['error', "Another service's question met an unexpected error."],
  'request-failed': ['error', 'A request met an unexpected error.'],
  crashed: ['fatal', 'The service met an unexpected error, and stops.'],
} as const;

export type EventName = keyof typeof EVENTS;

const TASKS = 'relay upgrade ingress retention erasure idempotency keyring exporter sink metrics'.split(' ');
const ROUTE_LABELS = new Set([
  ...Object.values(ROUTES).map(({ method, path }) => `${method} ${path}`),
  'other',
]);

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
/** The shapes of error codes: Weir's own, the system's and Kafka's, and PostgreSQL's. */
const CODE = /^([a-z]{2,16}(-[a-z]{1,16}){0,5}|[A-Z][A-Z_]{2,47}|[0-9A-Z]{5})$/;
const FRAME = /^ {4}at (?:(?:async |new )?([\w$.<>]{1,80}) \()?(?:.*[/\\])?([\w.:-]{1,60}:\d+:\d+)\)?$/;
const MAX_FRAMES = 12;
const MAX_CAUSES = 3;

export interface LogFields {
  /** Ids, never names. */
  workspace?: string;
  sink?: string;
  task?: string;
  route?: string;
  status?: number;
  ms?: number;
  code?: string;
  error?: unknown;
}

type FieldFilter = (value: unknown) => unknown;

const matching =
  (pattern: RegExp): FieldFilter =>
  (value) =>
    typeof value === 'string' && pattern.test(value) ? value : undefined;
const number: FieldFilter = (value) => (typeof value === 'number' ? value : undefined);

const FILTERS: Record<keyof LogFields, FieldFilter> = {
  workspace: matching(UUID),
  sink: matching(UUID),
  task: (value) => TASKS.find((task) => task === value),
  route: (value) => (ROUTE_LABELS.has(value as string) ? value : undefined),
  status: number,
  ms: number,
  code: matching(CODE),
  error: (error) => outlineOf(error, MAX_CAUSES),
};

/** Keeps only fields of the expected shape. None takes free text, so a caller's mistake cannot leak any. */
export function safeFields(facts: LogFields): object {
  return Object.fromEntries(
    Object.entries(FILTERS).map(([name, sieve]) => [name, sieve(facts[name as keyof LogFields])]),
  );
}

/** An error's class, code and frames. Its message and other members may quote a row, a path or a secret. */
function outlineOf(error: unknown, causes: number): object | undefined {
  if (typeof error !== 'object' || error === null) return undefined;
  const { code, type, cause } = error as Record<string, unknown>;
  return {
    class: matching(/^[A-Za-z_]\w{0,60}$/)((Object.getPrototypeOf(error) as object | null)?.constructor.name),
    // kafkajs calls the protocol's code a type.
    code: FILTERS.code(code) ?? matching(/^[A-Z_]{3,48}$/)(type),
    at: framesOf(error),
    cause: causes > 0 ? outlineOf(cause, causes - 1) : undefined,
  };
}

/** A stack begins with the message, whose lines may look like frames. If its end is unclear, no frame is given. */
function framesOf({ stack, message }: Partial<Error>): string[] {
  if (typeof stack !== 'string' || typeof message !== 'string') return [];
  const start = stack.indexOf(': ') + 2;
  if (message !== '' && !stack.startsWith(`${message}\n`, start)) return [];
  return stack
    .slice(message === '' ? 0 : start + message.length)
    .split('\n')
    .slice(1, MAX_FRAMES + 1)
    .flatMap((line) => {
      const [, name, place] = FRAME.exec(line) ?? [];
      return place ? [name ? `${name} ${place}` : place] : [];
    });
}
