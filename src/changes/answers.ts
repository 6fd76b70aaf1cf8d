import { z } from 'zod';
import { metaSchema } from '../api/meta.ts';

export const markerSchema = z.object({
  id: z.string(),
  time: z.string(),
  title: z.string(),
  service: z.string().optional().describe('Without one, the marker shows for every service.'),
  env: z.string().optional().describe('Without one, the marker shows in every environment.'),
  description: z.string().optional(),
  link: z.string().optional(),
});
export type Marker = z.infer<typeof markerSchema>;

const deploySchema = z.object({
  time: z.string().describe('The start of the first span of the version.'),
  service: z.string(),
  env: z.string(),
  version: z.string(),
  previousVersion: z.string(),
});
export type DeployAnswer = z.infer<typeof deploySchema>;

export const markersAnswerSchema = z.object({
  meta: metaSchema,
  truncated: z.boolean(),
  deploys: z.array(deploySchema).describe('Newest first.'),
  markers: z.array(markerSchema).describe('Newest first.'),
});
export type MarkersAnswer = z.infer<typeof markersAnswerSchema>;

const figureSchema = z.object({
  value: z.number(),
  q: z.string().describe('With `from` and `to`, the search for the spans behind the value.'),
  logs: z.literal(true).optional().describe('Set if the search is for log records instead.'),
  from: z.string(),
  to: z.string(),
});
export type Figure = z.infer<typeof figureSchema>;

const findingSchema = z.object({
  kind: z.enum(['endpoint', 'operation', 'exception', 'dependency', 'statement']),
  change: z.enum(['new', 'gone', 'slower', 'faster', 'more', 'fewer']),
  sentence: z.string(),
  subject: z.string().describe('The endpoint, operation, exception, peer, or text of the statement.'),
  service: z.string().describe('Whose spans these are: the service compared, or one that it calls.'),
  measure: z.string().describe('What the two figures are.'),
  unit: z.enum(['ms', 'share', 'count']),
  before: figureSchema,
  after: figureSchema,
  impact: z
    .number()
    .describe("The effect on callers, where 1 is as bad as doubling the service's mean latency."),
  addedMs: z.number().describe("What it adds to the service's mean latency."),
  statementId: z.string().optional(),
  exceptionId: z.string().optional(),
  examples: z.array(z.object({ traceId: z.string(), spanId: z.string() })),
});
export type Finding = z.infer<typeof findingSchema>;

const sideSchema = z.object({
  from: z.string(),
  to: z.string(),
  version: z.string().optional(),
  calls: z.number(),
  errors: z.number(),
  avgMs: z.number().nullable(),
  sampledRequests: z.number().describe('How many requests had their critical path worked out.'),
});
export type SideAnswer = z.infer<typeof sideSchema>;

export const changesAnswerSchema = z.object({
  meta: metaSchema,
  service: z.string(),
  env: z.string().optional(),
  deploy: deploySchema.optional(),
  population: z
    .enum(['entry', 'root'])
    .describe('The spans taken as requests: `root` when none is an entry span.'),
  before: sideSchema,
  after: sideSchema,
  verdict: z.enum(['changed', 'unchanged', 'too-little-data']),
  findings: z
    .array(findingSchema)
    .describe('Largest effect on callers first, and a cause before its symptom.'),
  improvements: z.array(findingSchema).describe('What got faster or fails less.'),
});
export type ChangesAnswer = z.infer<typeof changesAnswerSchema>;
