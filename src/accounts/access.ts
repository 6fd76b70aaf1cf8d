import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Problem } from '../api/problem.ts';
import { at, sql } from '../clickhouse/sql.ts';
import { OtlpError } from '../otlp/errors.ts';
import type { Storage } from '../schema/storage.ts';
import { Records } from '../state/records.ts';
import { EPOCH, type Instant, now } from '../time/time.ts';
import type { Actor } from './answers.ts';
import type { Grant, Role } from './roles.ts';
import { digestOf, newSecret } from './secrets.ts';
import type { StartUpTokens } from './start-up-tokens.ts';
import { credentialsTable, usersTable } from './tables.ts';

/** How soon a revocation or a new role at another process takes hold here. */
const REFRESH_MS = 5000;
/** Anyone can offer an unknown secret, so those that come within this time share one look at the store. */
const GATHER_MS = 200;

const LOCAL: Actor = { name: 'local', kind: 'local', grant: 'admin' };

/** `expiresAt` is the epoch for one that never expires. */
interface Credential {
  kind: 'token' | 'session';
  name: string;
  grant?: Grant;
  expiresAt: Instant;
}

/** Tells who holds a secret. It answers from memory, so that senders are admitted while ClickHouse is away. */
export class Access {
  readonly users: Records<typeof usersTable.identity, typeof usersTable.fields>;
  readonly credentials: Records<typeof credentialsTable.identity, typeof credentialsTable.fields>;
  private known = new Map<string, { actor: Actor; expiresAt: Instant }>();
  private nextLook: Promise<void> | undefined;
  private readonly inTurn = pLimit(1);
  private readonly closing = new AbortController();
  private readonly watching: Promise<void> | undefined;

  constructor(
    storage: Storage,
    private readonly startUp: StartUpTokens | undefined,
  ) {
    this.users = new Records(storage, usersTable);
    this.credentials = new Records(storage, credentialsTable);
    this.watching = startUp && this.watch();
  }

  get required(): boolean {
    return this.startUp !== undefined;
  }

  /** Who makes a request to the API. A token that is given wins over the session, even if it is wrong. */
  async identify(authorization: string | undefined, session: string | undefined): Promise<Actor | undefined> {
    if (!this.required) return LOCAL;
    const secret = bearerOf(authorization) ?? session;
    if (secret === undefined) return undefined;
    return (await this.find(secret))[0];
  }

  /** Rejects with an `OtlpError` unless this `Authorization` value may send telemetry. */
  async admitSender(authorization: string | undefined): Promise<void> {
    if (!this.required) return;
    const secret = bearerOf(authorization);
    const holders =
      secret === undefined
        ? []
        : await this.find(secret).catch((cause: Error) => {
            // A 401 would make the sender drop its data, though its token may be good.
            throw new OtlpError('unavailable', 'The token cannot be checked until ClickHouse is reached.', {
              cause,
            });
          });
    if (holders.some(({ grant }) => grant === 'ingest' || grant === 'admin')) return;
    if (holders.length > 0) throw new OtlpError('forbidden', 'That token cannot send. Send an ingest token.');
    throw new OtlpError('unauthenticated', 'Send an ingest token as "Authorization: Bearer TOKEN".');
  }

  /** Returns the secret, which is not kept. */
  async issue({ kind, name, grant, expiresAt }: Credential): Promise<{ secret: string; digest: string }> {
    const secret = newSecret();
    const digest = digestOf(secret);
    const record = { kind, name, allows: grant ?? '', created_at: now(), expires_at: expiresAt };
    await this.credentials.patch({ digest }, {}, record);
    await this.refresh();
    return { secret, digest };
  }

  async revoke(digest: string): Promise<void> {
    await this.credentials.remove({ digest });
    await this.refresh();
  }

  async endSessionsOf(name: string): Promise<void> {
    const sessions = await this.credentials.list({ where: [sql`kind = 'session' AND name = ${name}`] });
    for (const { digest } of sessions) await this.credentials.remove({ digest });
    await this.refresh();
  }

  async removeExpired(): Promise<void> {
    const expired = sql`expires_at > ${at(EPOCH)} AND expires_at < ${at(now())}`;
    for (const { digest } of await this.credentials.list({ where: [expired] })) {
      await this.credentials.remove({ digest });
    }
  }

  /** Throws if the store's users would be left with no admin but `name`. */
  async assertAnotherAdmin(name: string): Promise<void> {
    const admins = await this.users.list({ where: [sql`role = 'admin'`] });
    if (admins.length === 1 && admins[0]?.name === name)
      throw new Problem(409, `${name} is the only admin. Make another first.`);
  }

  /** Call it after any change to users or credentials. */
  refresh(): Promise<void> {
    return this.inTurn(async () => {
      const roles = new Map((await this.users.list()).map(({ name, role }) => [name, role as Role]));
      const known: typeof this.known = new Map();
      for (const { digest, kind, name, allows, expires_at } of await this.credentials.list()) {
        const grant = kind === 'token' ? (allows as Grant) : roles.get(name);
        if (grant === undefined) continue;
        known.set(digest, {
          actor: { name, kind: kind === 'token' ? kind : 'user', grant },
          expiresAt: expires_at,
        });
      }
      this.known = known;
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.watching;
  }

  /** An unknown secret may have been made a moment ago at another process, so the store is read before it is refused. */
  private async find(secret: string): Promise<Actor[]> {
    const holders = this.holdersOf(secret);
    if (holders.length > 0) return holders;
    this.nextLook ??= this.inTurn(() => sleep(GATHER_MS)).then(() => {
      this.nextLook = undefined;
      return this.refresh();
    });
    await this.nextLook;
    return this.holdersOf(secret);
  }

  /** The mightiest first. Secrets are looked up by digest, so the time that it takes gives none away. */
  private holdersOf(secret: string): Actor[] {
    const digest = digestOf(secret);
    const stored = this.known.get(digest);
    if (stored) return stored.expiresAt === EPOCH || stored.expiresAt > now() ? [stored.actor] : [];
    return this.startUp?.actors.filter(([each]) => each === digest).map(([, actor]) => actor) ?? [];
  }

  private async watch(): Promise<void> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      // An outage is reported by the loader. Meanwhile what was last read stands.
      await this.refresh().catch(() => {});
      await sleep(REFRESH_MS, undefined, { signal }).catch(() => {});
    }
  }
}

function bearerOf(authorization: string | undefined): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization?.trim() ?? '')?.[1];
}
