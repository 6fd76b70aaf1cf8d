/**
 * - `unavailable`: ClickHouse can do no work now, whatever it is asked; the same statement may work later.
 * - `exhausted`: the statement ran into a limit on time, memory or size.
 * - `denied`: the credentials are wrong, or lack a grant.
 * - `refused`: something is wrong with this statement or its data.
 */
export type Failure = 'unavailable' | 'exhausted' | 'denied' | 'refused';

const FAILURES: Record<Exclude<Failure, 'refused'>, string[]> = {
  unavailable: [
    'ABORTED',
    'ALL_CONNECTION_TRIES_FAILED',
    'ALL_REPLICAS_ARE_STALE',
    'ATTEMPT_TO_READ_AFTER_EOF',
    'CANNOT_FSYNC',
    'CANNOT_READ_FROM_SOCKET',
    'CANNOT_SCHEDULE_TASK',
    'CANNOT_WRITE_TO_FILE_DESCRIPTOR',
    'CANNOT_WRITE_TO_SOCKET',
    'KEEPER_EXCEPTION',
    'NETWORK_ERROR',
    'QUERY_WAS_CANCELLED',
    'QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING',
    'SOCKET_TIMEOUT',
    'TABLE_IS_READ_ONLY',
    'TOO_MANY_PARTS',
    'TOO_MANY_SIMULTANEOUS_QUERIES',
    'UNKNOWN_STATUS_OF_INSERT',
  ],
  exhausted: [
    'MEMORY_LIMIT_EXCEEDED',
    'TIMEOUT_EXCEEDED',
    'TOO_MANY_ROWS_OR_BYTES',
    'TOO_MANY_ROWS',
    'TOO_SLOW',
  ],
  denied: ['ACCESS_DENIED', 'AUTHENTICATION_FAILED', 'REQUIRED_PASSWORD', 'UNKNOWN_USER', 'READONLY'],
};

/** A full disk is reported under the name of whichever file operation met it. */
const NO_SPACE = /No space left on device|Disk quota exceeded|ENOSPC|EDQUOT/;
const FILE_ERROR = /^(CANNOT_|STD_EXCEPTION|ERRNO|SYSTEM_ERROR|UNKNOWN$)/;

function isDiskFull(message: string, type = 'UNKNOWN'): boolean {
  return type === 'NOT_ENOUGH_SPACE' || (FILE_ERROR.test(type) && NO_SPACE.test(message));
}

export class EngineError extends Error {
  readonly failure: Failure;

  /** `type` is ClickHouse's name for the error. Without one, no answer came from ClickHouse at all. */
  constructor(
    message: string,
    readonly type: string | undefined,
    options?: ErrorOptions,
  ) {
    const diskFull = isDiskFull(message, type);
    super(diskFull ? `ClickHouse's disk is full: ${message}` : message, options);
    const known = Object.entries(FAILURES).find(([, types]) => types.includes(type ?? ''));
    this.failure =
      type === undefined || diskFull ? 'unavailable' : ((known?.[0] as Failure | undefined) ?? 'refused');
  }
}
