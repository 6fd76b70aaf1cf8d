import { z } from 'zod';

const time = z.string().describe('Seconds since 1970, or RFC 3339.');
const duration = z.string().describe('Seconds, or as in `5m`.');
const limit = z.int().optional().describe('0 stands for none.');
const selectors = z.array(z.string());

const window = { start: time.optional(), end: time.optional() };
const listing = { 'match[]': selectors.optional(), ...window, limit };
const evaluation = {
  query: z.string(),
  timeout: duration.optional(),
  lookback_delta: duration.optional(),
  limit,
};

const route = (summary: string, parameters: z.ZodRawShape) => ({
  tags: ['Prometheus'],
  summary,
  description: 'Answers and errors are those of Prometheus. A POST may give the parameters as a form.',
  querystring: z.object(parameters),
});

/** What the OpenAPI document says of each route. The values are checked by `Form`, in Prometheus's own words. */
export const REFERENCE = {
  query: route('The value of an expression at one time', { ...evaluation, time: time.optional() }),
  query_range: route('Its values over a range', { ...evaluation, start: time, end: time, step: duration }),
  series: route('The series that match', { ...listing, 'match[]': selectors }),
  labels: route('The names of labels', listing),
  'label/:name/values': route("A label's values", listing),
  metadata: route('The type, unit and help of metrics', {
    metric: z.string().optional(),
    limit,
    limit_per_metric: limit,
  }),
  query_exemplars: route("The exemplars of an expression's series", { query: z.string(), ...window }),
  'status/buildinfo': route('The version of Prometheus whose API this is', {}),
};
