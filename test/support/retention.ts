import type { SignalName } from '../../src/api/signals.ts';
import { changeRetention, planRetention } from '../../src/retention/change.ts';
import type { Retention } from '../../src/schema/retention.ts';
import type { Storage } from '../../src/schema/storage.ts';

/** Changes a retention, and agrees to whatever that drops. */
export async function setRetention(storage: Storage, signal: SignalName, to: Retention) {
  await changeRetention(storage, signal, to, (await planRetention(storage, signal, to)).confirmation);
}
