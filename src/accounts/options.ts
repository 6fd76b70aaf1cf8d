import { z } from 'zod';
import {
  names,
  nonEmptyText,
  option,
  optional,
  parsed,
  parseServerUrl,
  text,
  type Values,
} from '../feature/options.ts';
import { ROLES } from './roles.ts';

const token = text.pipe(z.string().regex(/^[!-~]{16,}$/, 'expected at least 16 characters and no space'));
const address = parsed(parseServerUrl, 'an address that starts with https:// or http://');
const networks = names.pipe(
  z.array(
    z.union(
      [z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()],
      'expected an address, or a network such as 10.0.0.0/8',
    ),
  ),
);

export const accountOptions = {
  ingestToken: optional(token, 'token', 'a token that may send telemetry'),
  readToken: optional(token, 'token', 'a token that may read'),
  adminToken: optional(token, 'token', 'a token that may do anything, such as make the first admin'),
  tlsCert: optional(nonEmptyText, 'file', 'a PEM certificate chain; both ports then speak TLS'),
  tlsKey: optional(nonEmptyText, 'file', 'its PEM private key'),
  publicUrl: optional(
    address,
    'url',
    'where people open Truespan, for links in notifications and for single sign-on',
  ),
  trustedProxies: option(
    networks,
    'addresses',
    '',
    'reverse proxies whose X-Forwarded-For tells who is calling, with commas between',
  ),
  oidcIssuer: optional(address, 'url', 'an OpenID Connect provider to sign in with'),
  oidcClientId: optional(nonEmptyText, 'id', 'the client id that the provider gave'),
  oidcClientSecret: optional(nonEmptyText, 'secret', 'its secret'),
  oidcNameClaim: option(nonEmptyText, 'claim', 'email', "the claim that holds a user's name"),
  oidcNewRole: optional(
    text.pipe(z.enum(ROLES)),
    'role',
    'admit anyone whom the provider knows, in this role',
  ),
};

export type AccountConfig = Values<typeof accountOptions> & { host: string; dataDir: string };
