import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { EngineError } from '../clickhouse/errors.ts';
import { MAX_BYTES, MAX_MEMORY, type Reader, readerSettings, tooLarge } from './reader.ts';

const configuration = (file: string, seconds: number): string => `<clickhouse>
  <users_config><![CDATA[${file}]]></users_config>
  <async_load_databases>0</async_load_databases>
  <max_server_memory_usage>${2 * MAX_MEMORY}</max_server_memory_usage>
  <access_control_improvements>
    <table_engines_require_grant>1</table_engines_require_grant>
  </access_control_improvements>
  <users><default>
    <password/><networks><ip>::/0</ip></networks><profile>default</profile><quota>default</quota>
    <grants><query>GRANT SELECT ON truespan.*</query></grants>
  </default></users>
  <profiles><default>
    ${Object.entries(readerSettings(seconds))
      .map(([name, value]) => `<${name}>${value}</${name}>`)
      .join('')}
  </default></profiles>
  <quotas><default/></quotas>
  <merge_tree>
    <max_bytes_to_merge_at_max_space_in_pool>0</max_bytes_to_merge_at_max_space_in_pool>
    <auto_statistics_types></auto_statistics_types>
  </merge_tree>
</clickhouse>`;

/** The child's whole program. It is text, so that it runs alike from the source and from the bundle. */
const PROGRAM = `
  const [library, directory, file] = process.argv.slice(1);
  let session;
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.on('message', async ({ text, parameters }) => {
    try {
      session ??= new (require(library).Session)(directory, { connectionArgs: ['--config-file=' + file] });
      session.query('USE truespan');
      const bytes = (await session.queryBindAsync(text, parameters, { format: 'JSONCompact' })).bytes();
      process.send(bytes.length > ${MAX_BYTES} ? {} : { json: Buffer.from(bytes).toString() });
    } catch (error) {
      process.send({ failure: error.message });
    }
  });`;

/**
 * Opens a snapshot in a child process. The embedded engine has one user, so only a second engine can have a
 * restricted one. A process can also be killed, whatever its statement is doing. After a failure, close it.
 */
export async function openEmbeddedReader(snapshot: string, seconds: number): Promise<Reader> {
  const file = join(snapshot, 'config.xml');
  await writeFile(file, configuration(file, seconds));

  const library = createRequire(import.meta.url).resolve('chdb');
  const child = spawn(process.execPath, ['-e', PROGRAM, library, snapshot, file], {
    cwd: snapshot,
    // Options, secrets among them, may be variables.
    env: { TZ: 'UTC' },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const ended = once(child, 'exit').then(
    ([code, signal]) => `ended with ${signal ?? code}`,
    (error: Error) => `failed: ${error.message}`,
  );

  return {
    async run(text, signal, parameters = {}) {
      child.send({ text, parameters }, () => {});
      const answer = await Promise.race([once(child, 'message', { signal }), ended]);
      if (typeof answer === 'string')
        throw new EngineError(`The process that runs SQL ${answer}.`, undefined);
      const { json, failure } = answer[0] as { json?: string; failure?: string };
      if (failure !== undefined)
        throw new EngineError(failure, [...failure.matchAll(/\(([A-Z][A-Z_]+)\)/g)].at(-1)?.[1] ?? 'UNKNOWN');
      if (json === undefined) throw tooLarge();
      return JSON.parse(json);
    },
    async close() {
      child.kill('SIGKILL');
      await ended;
    },
  };
}
