/** A failure with a stable code. It becomes `application/problem+json` or a line on the terminal. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    /** Further members of the problem document, such as a line number. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return (error as Partial<Error> | undefined)?.message || codeOf(error) || String(error);
}

/** The `code` of a system, PostgreSQL or Weir error. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** ENOSPC and EDQUOT from the system, 53100 from PostgreSQL. */
const DISK_FULL = ['ENOSPC', 'EDQUOT', '53100'];
/** Lost connections, and a PostgreSQL that is stopping, starting, full, or read-only after a failover. */
const DATABASE_DOWN = /^(ECONNREFUSED|ECONNRESET|ETIMEDOUT|EHOSTUNREACH|57P0[123]|53300|25006)$/;
/** PostgreSQL's internal errors, which include corrupt data and indexes, and a file that it cannot find. */
const DATABASE_DAMAGED = /^(XX00[012]|58P01)$/;
/** The embedded engine's own code. Its message says what to do. */
export const ENGINE_DAMAGED = 'XXW01';
export const REBUILD = 'weir restore rebuild';
/** The driver and TypeORM give these no code. */
const CONNECTION_LOST =
  /^(Connection terminated|Client has encountered a connection error|timeout exceeded when trying to connect|Query runner already released)/;

/** Any error, in words for the person who has to act on it. */
export function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const code = codeOf(error) ?? '';
  if (DISK_FULL.includes(code)) {
    return new Problem(
      507,
      'disk-full',
      `The disk is full (${messageOf(error)}). Free some space and try again.`,
    );
  }
  if (code === '42501' && messageOf(error).includes('row-level security')) {
    return new Problem(
      409,
      'workspace-erased',
      'The workspace is being erased, so nothing can be stored in it.',
    );
  }
  if (code === ENGINE_DAMAGED)
    return new Problem(500, 'database-damaged', messageOf(error), { remedy: REBUILD });
  if (DATABASE_DAMAGED.test(code)) {
    const ways = `Restore a backup of it. Or, on a laptop, run "${REBUILD}", which sets it aside and keeps your rules and erasures.`;
    const message = `The database is damaged: ${messageOf(error)}. ${ways}`;
    return new Problem(500, 'database-damaged', message, { remedy: REBUILD });
  }
  if (DATABASE_DOWN.test(code) || CONNECTION_LOST.test(messageOf(error))) {
    return new Problem(
      503,
      'database-unavailable',
      'The database cannot be reached. Try again when it is back.',
    );
  }
  return new Problem(500, 'internal', `Weir met an unexpected error: ${messageOf(error)}`);
}
