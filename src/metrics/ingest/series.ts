import { ByteMap } from '../../attributes/byte-map.ts';
import { SideRow } from '../../attributes/side-row.ts';
import type { StoredAttribute } from '../../attributes/values.ts';
import type { ByteBuffer } from '../../clickhouse/byte-buffer.ts';
import type { Int64Writer } from '../../clickhouse/column-writers.ts';
import { WireReader } from '../../otlp/wire-reader.ts';
import { BlockWriter } from '../../schema/block-writer.ts';
import type { textsByName } from '../../schema/columns.ts';
import type { Ticket } from '../../spool/batch.ts';
import { TEMPORALITIES } from '../answers.ts';
import { natureOf } from '../instruments.ts';
import { seriesTable } from '../tables.ts';
import { type Labels, labelsOf, newAttributeList } from './heads.ts';
import type { Stream } from './streams.ts';

/** What the cache may take for each series of the limit. A smaller one would be emptied before any series came again. */
const CACHED_BYTES_A_SERIES = 512;
const LEAST_CACHED_BYTES = 16 * 2 ** 20;
const MOST_CACHED_BYTES = 2 ** 30;

const DAY_MS = 86_400_000;
const STREAM_NUMBER_BYTES = 8;

export interface Series {
  readonly row: SideRow;
  /** Only its id is used. */
  readonly route: SideRow | undefined;
}

/** Recognises series by their bytes, admits as many a day as the limit says, and writes each to its side table. */
export class KnownSeries {
  readonly block = new BlockWriter(seriesTable);
  private readonly known: ByteMap<Series | 'refused'>;
  private readonly admitted = new Map<string, Series>();
  private readonly list = newAttributeList();
  private today = -1;

  constructor(private readonly limit: number) {
    const budget = Math.max(limit * CACHED_BYTES_A_SERIES, LEAST_CACHED_BYTES);
    this.known = new ByteMap(Math.min(budget, MOST_CACHED_BYTES));
  }

  beginRequest(): void {
    const today = Math.floor(Date.now() / DAY_MS);
    if (today === this.today) return;
    this.today = today;
    this.known.clear();
    this.admitted.clear();
  }

  /** `key` is that of a `WirePoint`. */
  find(stream: Stream, key: ByteBuffer): Series | 'refused' {
    return (
      this.known.get(key.view, 0, key.length) ??
      this.known.add(key.view, 0, key.length, this.admit(stream, key))
    );
  }

  /** Makes sure that the side table has the series for this day, since 1970. */
  note(series: Series, stream: Stream, key: ByteBuffer, day: number, ticket: Ticket): void {
    const { fields } = this.block;
    if (!series.row.begin(fields, day, ticket)) return;
    const labels = this.read(key);
    const { env, route } = dimensionsOf(stream, labels);
    const isOverflow = labels.attributes.some(
      ([name, , value]) => name === 'otel.metric.overflow' && value === 'true',
    );
    fields.metric.push(stream.name);
    fields.service.push(stream.resource.service);
    fields.env.push(env);
    fields.route.push(route);
    writeRouteId(fields.route_id, series);
    fields.type.push(stream.typeIndex);
    fields.temporality.push(TEMPORALITIES.indexOf(stream.temporality));
    fields.monotonic.push(Number(stream.monotonic));
    fields.overflow.push(Number(isOverflow));
    fields.unit.push(stream.unit);
    fields.description.push(stream.description);
    writeTexts(fields.labels, labels.attributes);
    writeTexts(fields.resource, stream.resource.attributes);
    writeTexts(fields.scope, stream.scope.attributes);
  }

  private admit(stream: Stream, key: ByteBuffer): Series | 'refused' {
    const { name, type, unit, temporality, monotonic, resource, scope } = stream;
    const labels = this.read(key);
    const instrument = [name, type, unit, temporality, monotonic];
    const row = new SideRow([instrument, resource.digest, scope.digest, labels.attributes]);
    const known = this.admitted.get(row.hex);
    if (known) return known;
    if (this.admitted.size >= this.limit) return 'refused';
    const { env, route } = dimensionsOf(stream, labels);
    const addsUp = natureOf(stream) !== 'level';
    const series = {
      row,
      route: addsUp ? new SideRow([instrument, resource.service, env, route]) : undefined,
    };
    this.admitted.set(row.hex, series);
    return series;
  }

  private read(key: ByteBuffer): Labels {
    const reader = new WireReader(key.contents());
    this.list.reset(reader);
    for (reader.position = STREAM_NUMBER_BYTES; reader.position < key.length; ) this.list.read(key.length);
    return labelsOf(this.list);
  }
}

function dimensionsOf({ name, resource }: Stream, labels: Labels): { env: string; route: string } {
  const route = labels.route ?? olderRoute(name, labels) ?? resource.route ?? '';
  return { env: resource.env ?? labels.env ?? '', route };
}

/** Python's instrumentations, by default, put the route in `http.target`. On a span, that is the path. */
function olderRoute(metric: string, { attributes }: Labels): string | undefined {
  if (!metric.startsWith('http.server.')) return undefined;
  return attributes.find(([key]) => key === 'http.target')?.[2];
}

export function writeRouteId(column: Int64Writer, { route }: Series): void {
  if (route) route.writeId(column);
  else column.push(0);
}

export function writeTexts(
  column: ReturnType<typeof textsByName.writer>,
  attributes: readonly StoredAttribute[],
): void {
  for (const [key, , value] of attributes) {
    column.items.fields.key.push(key);
    column.items.fields.value.push(value);
  }
  column.endRow();
}
