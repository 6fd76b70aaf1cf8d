import type { Meta } from './meta.ts';

/** The `meta` of an answer made of several reads: that of the main one, with all that any of them declares. */
export function joinMeta(main: Meta, ...others: Meta[]): Meta {
  const all = [main, ...others];
  return {
    ...main,
    tables: [...new Set(all.flatMap(({ tables }) => tables))],
    warnings: [...new Set(all.flatMap(({ warnings }) => warnings))],
    estimated: all.some(({ estimated }) => estimated),
    partial: all.some(({ partial }) => partial),
  };
}
