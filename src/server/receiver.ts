import type { Logger } from 'pino';
import type { Access } from '../accounts/access.ts';
import type { SignalName } from '../api/signals.ts';
import { BufferLimitError } from '../clickhouse/byte-buffer.ts';
import { OtlpError } from '../otlp/errors.ts';
import type { Receipt, Receiver } from '../otlp/receiver.ts';
import { type Spool, SpoolError } from '../spool/spool.ts';
import { IngestCounts } from '../system/ingest-counts.ts';
import { add, hours, type Instant, now } from '../time/time.ts';

/** A clock that is merely wrong is usually within this; a time further ahead would never expire. */
const FUTURE_LIMIT = hours(12);

interface ReceiverOptions {
  spools: Map<SignalName, Spool>;
  access: Access;
  /** The earliest time that a record may have now. */
  oldest(signal: SignalName): Instant;
  log: Logger;
}

/** Joins the OTLP transports to the spool, and counts what becomes of each record. */
export function createReceiver({
  spools,
  access,
  oldest,
  log,
}: ReceiverOptions): Receiver & { counts: IngestCounts } {
  const counts = new IngestCounts();

  return {
    counts,

    authorize: (authorization) => access.admitSender(authorization),

    export(signal, request, sender) {
      const spool = spools.get(signal);
      if (!spool) throw new OtlpError('unavailable', 'This process does not have the role ingest.');
      return spool.append(request, { from: oldest(signal), to: add(now(), FUTURE_LIMIT) }).then(
        (outcome): Receipt => {
          counts.received(signal, outcome, sender);
          const reasons = [...outcome.rejected.values()];
          return {
            rejected: reasons.reduce((total, { count }) => total + count, 0),
            message: reasons.map(({ count, message }) => `${count} rejected: ${message}.`).join(' '),
          };
        },
        (error: Error) => {
          if (error instanceof BufferLimitError) {
            throw new OtlpError(
              'too_large',
              'The request repeats a very long value for too many records to be stored.',
            );
          }
          throw error instanceof SpoolError
            ? new OtlpError('unavailable', error.message, { cause: error })
            : error;
        },
      );
    },

    refused(refusal, cause, sender) {
      const count = counts.refused(refusal, cause.message, sender);
      // The first, tenth, hundredth and so on, so that a broken sender cannot flood the log.
      if (Number.isInteger(Math.log10(count)))
        log.warn(`Refused ${count} request(s) as ${refusal}: ${cause.message}`);
    },
  };
}
