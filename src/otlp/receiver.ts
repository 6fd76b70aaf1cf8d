import type { SignalName } from '../api/signals.ts';
import type { Refusal } from './errors.ts';

/** What became of a request that was not refused whole. */
export interface Receipt {
  /** Records left out; all others are on disk. */
  rejected: number;
  /** Why, in English; empty when nothing was left out. */
  message: string;
}

/** Where a request came from, as far as its connection and headers tell. */
export interface Sender {
  address: string | undefined;
  agent: string | undefined;
}

/** All that a transport knows of the product. Transports only translate to and from it. */
export interface Receiver {
  /** Rejects with an `OtlpError` unless this `Authorization` value may send data. */
  authorize(authorization: string | undefined): Promise<void>;
  /**
   * Stores one request, uncompressed and in the form that the signal's decoder reads, and resolves once it is durable.
   * The bytes are borrowed: they are not read after the call returns its promise.
   */
  export(signal: SignalName, request: Buffer, sender?: Sender): Promise<Receipt>;
  /** Told of every request that a transport answers with an error, whoever raised it. */
  refused(refusal: Refusal, cause: Error, sender: Sender): void;
}
