import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { temporaryDirectory } from '../../test/support/truespan.ts';
import { hours } from '../time/time.ts';
import { loadConfig } from './load-config.ts';

const directory = await temporaryDirectory();
const config = join(directory, 'truespan.yaml');
afterAll(() => rm(directory, { recursive: true }));

async function fromFile(contents, flags = {}, variables = {}) {
  await writeFile(config, contents);
  return loadConfig({ config, ...flags }, variables);
}

it('takes a flag before a variable, a variable before the file, and the file before the default', async () => {
  const variables = { TRUESPAN_PORT: '2', TRUESPAN_GRPC_PORT: '2', TRUESPAN_RETENTION: '' };
  expect(await fromFile('port: 3\ngrpc-port: 3\nretention: 12h', { port: '1' }, variables)).toMatchObject({
    port: 1,
    grpcPort: 2,
    retention: hours(12),
    host: '127.0.0.1',
    spoolLimit: 4 * 2 ** 30,
  });
});

it('reads a file as people save it the same as a clean one', async () => {
  const clean = await fromFile('grpc-port: 9\ndimensions: [a, b]\nretention: forever\nspool-limit: 512MB');
  expect(
    await fromFile(
      '\uFEFFGRPC_PORT: "9"\r\n\r\nDimensions: a, b\r\nretention: Forever\r\nspoolLimit: 512 MiB\r\nhost:\r\n',
    ),
  ).toEqual(clean);
});

it.each([
  ['the line ends of an old Mac', 'log-level: warn\rdimensions:\r  - a\r'],
  ['no-break spaces', 'log-level:\u00a0warn\ndimensions:\n\u00a0\u00a0-\u00a0a'],
  ['capitals', 'log-level: WARN\ndimensions: a'],
])('reads a file with %s', async (_name, contents) => {
  expect(await fromFile(contents)).toMatchObject({ logLevel: 'warn', dimensions: ['a'] });
});

it('keeps text that looks like a number as it was written', async () => {
  const slos = '[{ name: 007, service: 1.10, type: latency, target: 99.90, thresholdMs: 1e3 }]';
  const expected = [{ name: '007', service: '1.10', target: 99.9, thresholdMs: 1000 }];
  const adminToken = '0123456789012345678901234567890123';
  expect(await fromFile(`admin-token: ${adminToken}\ndimensions: [0x10]\nslos: ${slos}`)).toMatchObject({
    adminToken,
    dimensions: ['0x10'],
    slos: expected,
  });
  expect((await fromFile('', { slos })).slos).toMatchObject(expected);
});

it.each([
  ['disk-budget: 500', /with its unit/],
  ['prot: 1', /unknown key "prot". Known: .*data-dir/],
  ['port: 1\nPORT: 2', /sets port twice/],
  ['port: 70000', /^port in .*: expected a whole number from 0 to 65535/],
  ['retention: 30', /such as 30d/],
  ['dimensions: [service]', /"service" is the name of a built-in/],
  ['dimensions: [tenant, TENANT]', /listed twice/],
  ['clickhouse-url: tcp://user:secret@host', /^(?!.*secret).*expected an address/],
  ['port: [1', /cannot be read.*line 1/],
  [Buffer.from('data-dir: café', 'latin1'), /not valid for encoding utf-8/],
  ['just words', /must be UTF-8 YAML/],
])('names the cause when the file says %j', async (contents, message) => {
  await expect(fromFile(contents)).rejects.toThrow(message);
});
