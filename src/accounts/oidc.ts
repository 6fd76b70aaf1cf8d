import * as client from 'openid-client';
import { z } from 'zod';
import type { App } from '../api/app.ts';
import { isLoopback } from '../api/loopback.ts';
import { parameters } from '../api/parameters.ts';
import { Problem } from '../api/problem.ts';
import type { Access } from './access.ts';
import type { AccountConfig } from './options.ts';
import { cookieOptions, startSession } from './sessions.ts';
import { addUser, userName } from './user-routes.ts';

const ATTEMPT_COOKIE = 'truespan_attempt';
const ATTEMPT_SECONDS = 600;

/** A path of the UI, and never another site, as `//host` would be. */
const page = z
  .string()
  .max(2000)
  .regex(/^\/(?![/\\])[!-~]*$/)
  .catch('/');

/** Sign-in through an OpenID Connect provider: the code flow, with PKCE. */
export function oidcRoutes(app: App, access: Access, issuer: URL, config: AccountConfig): void {
  const { oidcClientId, oidcClientSecret, publicUrl } = config;
  if (!oidcClientId || !publicUrl)
    throw new Error('--oidc-issuer needs --oidc-client-id and --public-url too.');
  const callback = new URL('/api/auth/oidc/callback', publicUrl);
  const cookie = { ...cookieOptions(config), path: callback.pathname };
  const tags = ['Access'];
  // Anyone can call these, and each call costs one to the provider or a row of the activity log.
  const limited = { rateLimit: { max: 60, timeWindow: 60_000 } };

  // Asked at each sign-in, so that a provider that is away at start-up, or changes, needs no restart.
  const discover = (): Promise<client.Configuration> =>
    client
      .discovery(
        issuer,
        oidcClientId,
        {},
        oidcClientSecret ? client.ClientSecretBasic(oidcClientSecret) : client.None(),
        {
          execute: isLoopback(issuer.hostname) ? [client.allowInsecureRequests] : [],
        },
      )
      .catch((error: Error) => {
        throw new Problem(502, `The provider at ${issuer.origin} cannot be used: ${error.message}`);
      });

  app.get(
    '/api/auth/oidc',
    {
      config: limited,
      schema: { tags, summary: 'Sends the browser to the provider', querystring: parameters({ page }) },
    },
    async ({ query }, reply) => {
      const [state, verifier] = [client.randomState(), client.randomPKCECodeVerifier()];
      const url = client.buildAuthorizationUrl(await discover(), {
        redirect_uri: callback.href,
        scope: 'openid email profile',
        state,
        code_challenge: await client.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
      });
      reply.setCookie(ATTEMPT_COOKIE, [state, verifier, query.page].join(' '), {
        ...cookie,
        maxAge: ATTEMPT_SECONDS,
      });
      return reply.redirect(url.href);
    },
  );

  app.get(
    callback.pathname,
    { config: limited, schema: { tags, summary: 'Where the provider sends the browser back' } },
    async (request, reply) => {
      const [expectedState, pkceCodeVerifier, begunAt] = request.cookies[ATTEMPT_COOKIE]?.split(' ') ?? [];
      reply.clearCookie(ATTEMPT_COOKIE, cookie);
      if (!pkceCodeVerifier)
        throw new Problem(401, 'This sign-in was not begun in this browser, or took too long. Try again.');
      const checks = { expectedState, pkceCodeVerifier, idTokenExpected: true };
      const claims = await claimsOf(
        await discover(),
        new URL(request.url, callback),
        checks,
        config.oidcNameClaim,
      ).catch((error: Error) => {
        throw new Problem(401, `The provider did not sign you in: ${error.message}`);
      });
      await startSession(reply, await admit(claims, access, config), access, config);
      return reply.redirect(page.parse(begunAt));
    },
  );
}

type Claims = Record<string, unknown> & { sub: string };

async function claimsOf(
  provider: client.Configuration,
  url: URL,
  checks: client.AuthorizationCodeGrantChecks,
  wanted: string,
): Promise<Claims> {
  const tokens = await client.authorizationCodeGrant(provider, url, checks);
  const claims = tokens.claims() as Claims;
  // A provider may keep all but the subject out of the ID token.
  return wanted in claims ? claims : client.fetchUserInfo(provider, tokens.access_token, claims.sub);
}

/** Returns the user's name. The first sign-in ties it to the subject, so that a name given out again admits nobody. */
export async function admit(
  claims: Claims,
  access: Access,
  { oidcNameClaim, oidcNewRole }: AccountConfig,
): Promise<string> {
  const name = userName.safeParse(claims[oidcNameClaim]).data;
  if (name === undefined)
    throw new Problem(403, `The provider gave no "${oidcNameClaim}" claim. See --oidc-name-claim.`);
  if (oidcNameClaim === 'email' && claims.email_verified !== true)
    throw new Problem(403, `The provider has not verified ${name}. See --oidc-name-claim.`);
  const user = await access.users.get({ name });
  if (user?.subject && user.subject !== claims.sub)
    throw new Problem(
      403,
      `${name} belongs to another account at the provider. An admin can remove the user and add it again.`,
    );
  // Only an email address is verified. People can often choose any other claim, and so name themselves after an admin.
  if (oidcNameClaim !== 'email' && user?.password && !user.subject)
    throw new Problem(403, `${name} signs in with a password. An admin can add the user again without one.`);
  if (!user && !oidcNewRole) throw new Problem(403, `${name} is not a user here. Ask an admin to add you.`);
  if (!user && oidcNewRole) await addUser(access, { name, role: oidcNewRole });
  await access.users.patch({ name }, { subject: claims.sub });
  return name;
}
