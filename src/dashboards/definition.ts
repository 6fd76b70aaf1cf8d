import { z } from 'zod';
import { COLUMNS, MAX_HEIGHT, MAX_TITLE, MIN_SIZE } from './layout.ts';

export const MAX_BYTES = 262_144;
const MAX_PANELS = 100;
const MAX_FAULTS_NAMED = 5;

const word = z.string().min(1).max(500);
const filter = z.string().max(8192).optional();
const step = z.int().min(1).optional().describe('Seconds between points. By default it suits the window.');
const grouping = {
  groupBy: z.array(word).max(20).optional(),
  maxGroups: z.int().min(1).max(1000).optional(),
  step,
};

const spansQuestion = z.strictObject({
  source: z.literal('spans'),
  q: filter,
  kind: z.enum(['entry', 'all']).optional(),
  measure: word.optional(),
  of: word.optional(),
  ...grouping,
});

const metricsQuestion = z.strictObject({
  source: z.literal('metrics'),
  metric: z.string().min(1, 'Name a metric.').max(500),
  agg: word,
  service: z.string().max(500).optional(),
  label: z.array(z.string().max(8192)).max(100).optional(),
  anyEnv: z
    .boolean()
    .optional()
    .describe("Ignores the page's environment, which a host's metrics often lack."),
  ...grouping,
});

const logsQuestion = z.strictObject({ source: z.literal('logs'), q: filter, ...grouping });

const promqlQuestion = z.strictObject({
  source: z.literal('promql'),
  query: z.string().trim().min(1, 'Write an expression.').max(4096),
  unit: z.string().max(50).optional().describe('Of the values, in UCUM: `s`, `By/s`, `%`.'),
  step,
});

const exceptionQuestion = z.strictObject({
  source: z.literal('exception'),
  id: word.describe('Of a group of exceptions.'),
});

const sloQuestion = z.strictObject({
  source: z.literal('slo'),
  name: word,
  measure: z
    .enum(['budget', 'burnRate'])
    .describe("The budget is drawn over the objective's own window, and the burn rate over the page's."),
});

const profilesQuestion = z.strictObject({
  source: z.literal('profiles'),
  service: word,
  type: word,
  measure: word.optional(),
});

/** These have groups, and a value over the whole window. The others are one line, and only a time series. */
const groupedQuestions = [spansQuestion, metricsQuestion, logsQuestion, promqlQuestion] as const;

const questionSchema = z.discriminatedUnion('source', [
  ...groupedQuestions,
  exceptionQuestion,
  sloQuestion,
  profilesQuestion,
]);
export type Question = z.infer<typeof questionSchema>;
export type QuestionOf<Source extends Question['source']> = Extract<Question, { source: Source }>;

const placeSchema = z
  .strictObject({
    x: z.int().min(0),
    y: z.int().min(0).max(100_000),
    w: z.int().min(MIN_SIZE.w),
    h: z.int().min(MIN_SIZE.h).max(MAX_HEIGHT),
  })
  .refine(({ x, w }) => x + w <= COLUMNS, `The grid has ${COLUMNS} columns, and x + w is more.`);

const framing = {
  title: z.string().trim().min(1, 'A panel needs a title.').max(MAX_TITLE),
  place: placeSchema.optional(),
};

export const panelSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('timeseries'), ...framing, question: questionSchema }),
  z.strictObject({
    type: z.enum(['stat', 'table']),
    ...framing,
    question: z.discriminatedUnion('source', groupedQuestions),
  }),
  z.strictObject({ type: z.literal('heatmap'), ...framing, question: spansQuestion }),
  z.strictObject({ type: z.literal('logs'), ...framing, question: logsQuestion }),
  z.strictObject({ type: z.literal('text'), ...framing, text: z.string().max(10_000) }),
]);
export type PanelDefinition = z.infer<typeof panelSchema>;

const naming = {
  name: z.string().regex(/^[a-z]\w{0,39}$/i, 'A name is a letter, then up to 39 letters, digits or _.'),
  default: z.string().max(500).optional().describe('Without it, the variable begins as All.'),
};

const variableSchema = z.discriminatedUnion('source', [
  z.strictObject({ ...naming, source: z.enum(['spans', 'logs', 'promql']), key: word }),
  z.strictObject({ ...naming, source: z.literal('metrics'), key: word, metric: word }),
  z.strictObject({ ...naming, source: z.literal('list'), values: z.array(word).min(1).max(1000) }),
]);
export type Variable = z.infer<typeof variableSchema>;

/** A dashboard as it is exported, imported and provisioned. */
export const definitionSchema = z
  .strictObject({
    name: z.string().trim().min(1, 'A dashboard needs a name.').max(120),
    description: z.string().max(1000).optional(),
    variables: z
      .array(variableSchema)
      .max(20)
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'Two have the same name.')
      .default([]),
    panels: z.array(panelSchema).max(MAX_PANELS, `A dashboard has at most ${MAX_PANELS} panels.`).default([]),
  })
  .meta({ id: 'DashboardDefinition' });
export type Definition = z.infer<typeof definitionSchema>;

export function describeFaults(faults: { path: PropertyKey[]; message?: string }[]): string {
  return faults
    .slice(0, MAX_FAULTS_NAMED)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}
