import { hash } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { z } from 'zod';
import { sync } from '../spool/durable.ts';
import { type Chunk, chunkSchema, outlineSchema, type Source, unsettledSchema } from './answers.ts';
import { startOfDay } from './chunks.ts';
import { type Moved, type Stages, transfer } from './transfer.ts';

const MANIFEST = 'truespan-backup.json';
const OWN_FILE = /^(truespan-backup\.json|\w+\.[\da-f]{24}\.native\.gz)(\.part)?$/;

const manifestSchema = z.object({
  outline: outlineSchema,
  chunks: z.array(chunkSchema),
  unsettled: unsettledSchema,
});

/** Named for its content, so that a file which is there need not be fetched again. */
function fileOf({ table, window, batches, slice, count, digest }: Chunk): string {
  const identity = JSON.stringify([window?.from, window?.to, batches, slice, count, digest]);
  return `${table.replace(/\W/g, '_')}.${hash('sha256', identity).slice(0, 24)}.native.gz`;
}

/** A file has its name only once it is whole. Backups hold password hashes, so only their owner may read them. */
async function writeWhole(path: string, content: Buffer | string): Promise<void> {
  await writeFile(`${path}.part`, content, { flush: true, mode: 0o600 });
  await rename(`${path}.part`, path);
}

/** Writes a backup. One that is already there stays whole until the manifest of the new one replaces its own. */
export async function backUp(
  source: Source,
  directory: string,
  { replace, stages }: { replace: boolean; stages: Stages },
): Promise<Moved> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const present = new Set(
    (await readdir(directory)).filter((name) => !name.startsWith('.') && name !== 'lost+found'),
  );
  const stranger = [...present].find((name) => !OWN_FILE.test(name));
  if (stranger)
    throw new Error(`${directory} holds other files, such as ${stranger}. Give a new or empty directory.`);
  if (present.has(MANIFEST) && !replace) {
    throw new Error(
      `${directory} holds a finished backup. Give another directory, or --replace to bring this one up to date.`,
    );
  }

  const moved = await transfer(
    source,
    {
      begin: async () => {},
      inspect: async (chunk) => ({ held: null, wanted: !present.has(fileOf(chunk)) }),
      write: (chunk, bytes) => writeWhole(join(directory, fileOf(chunk)), bytes),
      finish: () => sync(directory),
    },
    stages,
  );
  const { outline, chunks, unsettled } = moved;
  await writeWhole(join(directory, MANIFEST), JSON.stringify({ outline, chunks, unsettled }));
  await sync(directory);
  const needed = new Set([MANIFEST, ...chunks.map(fileOf)]);
  for (const name of present) if (!needed.has(name)) await rm(join(directory, name), { force: true });
  return moved;
}

async function readManifest(path: string): Promise<z.infer<typeof manifestSchema>> {
  const text = await readFile(path, 'utf8');
  try {
    return manifestSchema.parse(JSON.parse(text));
  } catch (cause) {
    throw new Error(`${path} is damaged, or was written by a later Truespan.`, { cause });
  }
}

export async function openBackup(directory: string): Promise<Source> {
  const present = new Set(await readdir(directory).catch(() => []));
  if (!present.has(MANIFEST))
    throw new Error(`${directory} holds no finished backup: it has no ${MANIFEST}.`);
  const { outline, chunks, unsettled } = await readManifest(join(directory, MANIFEST));
  const missing = chunks.map(fileOf).filter((name) => !present.has(name));
  if (missing.length > 0)
    throw new Error(
      `The backup in ${directory} lacks ${missing.length} of its files, such as ${missing[0]}.`,
    );
  return {
    outline: async () => outline,
    list: async (day) => chunks.filter(({ window }) => (window && startOfDay(window.from)) === day),
    async read(chunk) {
      const path = join(directory, fileOf(chunk));
      const bytes = await readFile(path);
      // The target would refuse it too, but could not name the file.
      await promisify(gunzip)(bytes).catch((cause: Error) => {
        throw new Error(`${path} is damaged: ${cause.message}.`, { cause });
      });
      return bytes;
    },
    unsettled: async () => unsettled,
  };
}
