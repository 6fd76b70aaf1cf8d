import { z } from 'zod';
import { metaSchema } from '../api/meta.ts';
import { list, wholeNumber, windowParameters } from '../api/parameters.ts';
import { resolutionParameters } from '../rollup/parameters.ts';

export const METRIC_TYPES = ['gauge', 'sum', 'histogram', 'exponential_histogram', 'summary'] as const;
export type MetricType = (typeof METRIC_TYPES)[number];

/** In the order of OTLP's numbers. A gauge has `none`. */
export const TEMPORALITIES = ['none', 'delta', 'cumulative'] as const;

const PLAIN_AGGREGATES = ['increase', 'rate', 'avg', 'min', 'max', 'sum', 'last', 'count'] as const;
export type Agg = (typeof PLAIN_AGGREGATES)[number] | `p${number}`;

const aggSchema = z
  .string()
  .regex(
    new RegExp(`^(${PLAIN_AGGREGATES.join('|')}|p(100|\\d\\d?(\\.\\d+)?))$`),
    `agg is one of ${PLAIN_AGGREGATES.join(', ')}, or a percentile such as p95 or p99.9.`,
  );

/** Which series a route is about. */
export const selectionParameters = {
  ...windowParameters,
  service: list(z.string()),
  env: list(z.string()).describe('An empty value finds series with no environment.'),
  route: list(z.string()).describe('The label `http.route`, or `http.target` of an `http.server` metric.'),
  label: list(z.string()).describe(
    'Filters that must all hold: `key=value`, `key!=value`, `key=~regex` or `key!~regex`. A key names an attribute of the point, else of its resource.',
  ),
};

export const metricParameter = z.string().min(1).describe('The OTLP name.');

/** GET /api/metrics/query */
export const queryParameters = {
  metric: metricParameter,
  agg: aggSchema.describe('The catalogue lists those that mean something for each metric.'),
  ...selectionParameters,
  ...resolutionParameters,
  groupBy: list(z.string()).describe('`service`, `env`, `route`, or the key of any label.'),
  maxGroups: wholeNumber(1, 10_000).default(50),
  unit: z.string().optional().describe('Converts the values, as to `ms` or `MiBy`.'),
};

export const queryAnswerSchema = z.object({
  meta: metaSchema,
  unit: z
    .string()
    .describe('Of the values, in UCUM as OTLP has it: `ms`, `By/s`, `{request}/s`. May be empty.'),
  truncated: z.boolean().describe('True when only the busiest `maxGroups` groups are given.'),
  series: z.array(
    z.object({
      group: z.record(z.string(), z.string()),
      total: z.number().nullable().describe('The aggregate over the whole window.'),
      points: z
        .array(z.object({ time: z.string(), value: z.number().nullable() }))
        .describe('Oldest first. A step in which nothing was reported has no point.'),
    }),
  ),
});
export type QueryAnswer = z.infer<typeof queryAnswerSchema>;

const instrumentSchema = z.object({
  type: z.enum(METRIC_TYPES),
  temporality: z.enum(TEMPORALITIES),
  monotonic: z.boolean().describe('True for a sum that only grows.'),
  unit: z.string(),
});
export type Instrument = z.infer<typeof instrumentSchema>;

/** GET /api/metrics, with `selectionParameters`, `search` (part of a name) and `limit`. Sorted by name. */
export const catalogueAnswerSchema = z.object({
  meta: metaSchema,
  truncated: z.boolean(),
  metrics: z.array(
    instrumentSchema.extend({
      name: z.string(),
      description: z.string(),
      variants: z
        .array(instrumentSchema.extend({ series: z.number() }))
        .describe(
          'Each way in which the name was sent. The first has most series, and is the one repeated above.',
        ),
      aggs: z.array(z.string()).describe('The aggregates that mean something for it, the most useful first.'),
      series: z.number(),
      services: z.array(z.string()).describe('At most 100.'),
      lastSeen: z
        .string()
        .nullable()
        .describe('The time of its newest point in the window, if that is known.'),
    }),
  ),
});
export type CatalogueAnswer = z.infer<typeof catalogueAnswerSchema>;

const labelSchema = z.object({
  key: z.string(),
  distinct: z.number().describe('How many values it has.'),
  values: z.array(z.object({ value: z.string(), series: z.number() })).describe('The most common first.'),
});

/** GET /api/metrics/labels, with `metric`, `selectionParameters` and `limit` (values for each key). */
export const labelsAnswerSchema = z.object({ meta: metaSchema, labels: z.array(labelSchema) });
export type LabelsAnswer = z.infer<typeof labelsAnswerSchema>;

/** GET /api/metrics/cardinality, with `selectionParameters`, and optionally `metric` and `limit` (metrics). */
export const cardinalityAnswerSchema = z.object({
  meta: metaSchema,
  series: z.number().describe('Of all the chosen metrics together.'),
  limit: z
    .number()
    .nullable()
    .describe('How many series a process accepts in a day. Null for an outside store.'),
  truncated: z.boolean(),
  metrics: z
    .array(
      z.object({
        name: z.string(),
        series: z.number(),
        labels: z
          .array(
            z.object({
              key: z.string(),
              distinct: z.number(),
              seriesWithout: z
                .number()
                .nullable()
                .describe('How many series would be left without this label.'),
            }),
          )
          .describe('Those that drive the count come first.'),
      }),
    )
    .describe('Most series first.'),
});
export type CardinalityAnswer = z.infer<typeof cardinalityAnswerSchema>;

/** GET /api/metrics/exemplars, with `metric`, `selectionParameters`, `unit` and `limit`. */
export const exemplarsAnswerSchema = z.object({
  meta: metaSchema,
  unit: z.string(),
  truncated: z.boolean().describe('True when only the largest of each stretch of the window are given.'),
  exemplars: z
    .array(
      z.object({
        time: z.string(),
        value: z.number().nullable(),
        traceId: z.string().describe('Empty when it names no trace.'),
        spanId: z.string(),
        service: z.string(),
        labels: z.record(z.string(), z.string()).describe("The point's attributes, and the exemplar's own."),
      }),
    )
    .describe('Oldest first.'),
});
export type ExemplarsAnswer = z.infer<typeof exemplarsAnswerSchema>;
