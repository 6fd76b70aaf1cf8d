import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import type { AccountConfig } from './options.ts';

export interface Tls {
  cert: Buffer;
  key: Buffer;
}

export function loadTls({ tlsCert, tlsKey }: AccountConfig): Tls | undefined {
  if (!tlsCert && !tlsKey) return undefined;
  if (!tlsCert || !tlsKey) throw new Error('TLS needs both --tls-cert and --tls-key.');
  try {
    const pair = { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) };
    createSecureContext(pair);
    return pair;
  } catch (cause) {
    throw new Error(`${tlsCert} and ${tlsKey} cannot be used for TLS: ${(cause as Error).message}`, {
      cause,
    });
  }
}
