import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'rolldown';

/** Writes the licence and the notices of each package that has code, styles or fonts in a bundle. */
export const licences: Plugin = {
  name: 'licences',
  generateBundle(_options, bundle) {
    const roots = Object.values(bundle)
      .flatMap((file) =>
        file.type === 'chunk'
          ? file.moduleIds
          : // An asset, such as a font, is named from the UI's folder.
            file.originalFileNames.map((name) => join(import.meta.dirname, '../web', name)),
      )
      .flatMap((id) => /^[^\0]*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []);
    const notices = new Set([...new Set(roots)].map(noticeOf).sort());
    const source = [...notices].join(`\n\n${'-'.repeat(80)}\n\n`);
    this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-NOTICES.txt', source: `${source}\n` });
  },
};

function noticeOf(root: string): string {
  const { name, version, license, author } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const texts = readdirSync(root)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(root, file), 'utf8').trim());
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const credit = author ? [`By ${author.name ?? author}`] : [];
  return [`${name} ${version} (${license ?? 'see below'})`, ...(texts.length > 0 ? texts : credit)].join(
    '\n\n',
  );
}
