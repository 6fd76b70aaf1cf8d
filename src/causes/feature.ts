import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { App } from '../api/app.ts';
import { parameters } from '../api/parameters.ts';
import { Problem } from '../api/problem.ts';
import type { Values } from '../feature/options.ts';
import type { TrackedProblem } from '../problems/answers.ts';
import { pruneProblems } from '../problems/lifetime.ts';
import { getProblem } from '../problems/problems.ts';
import { believedTime } from '../state/believed-time.ts';
import { hours, now } from '../time/time.ts';
import type { Feature, FeatureContext } from '../traces/feature.ts';
import {
  type CausesAnswer,
  causesAnswerSchema,
  feedbackSchema,
  verdictSchema,
  verdictsAnswerSchema,
} from './answers.ts';
import { findCauses } from './causes.ts';
import { askModel, type Model } from './model.ts';
import type { causeOptions } from './options.ts';
import {
  addVerdict,
  feedbackTable,
  findVerdicts,
  forgetVerdicts,
  giveFeedback,
  verdictsTable,
} from './verdicts.ts';

type Config = Values<typeof causeOptions>;

const byId = { tags: ['Causes'], querystring: parameters({}), params: z.object({ id: z.string() }) };

function modelOf({ verdictUrl: url, verdictModel: name, verdictToken: token }: Config): Model | undefined {
  if (url === undefined) return undefined;
  if (name === undefined)
    throw new Error('--verdict-url needs --verdict-model, to name the model that is asked.');
  return { url, name, token };
}

function routes(app: App, { read, storage, dimensions, config }: FeatureContext<Config>): void {
  const model = modelOf(config);

  async function explain(reply: FastifyReply, id: string): Promise<[TrackedProblem, CausesAnswer]> {
    const reading = await read(reply);
    const problem = await getProblem(storage, reading.now, id);
    return [problem, await findCauses({ reading, storage, dimensions }, problem)];
  }

  app.get(
    '/api/problems/:id/causes',
    {
      schema: {
        ...byId,
        summary: 'What may have caused a problem, ranked',
        response: { 200: causesAnswerSchema },
      },
    },
    async ({ params: { id } }, reply) => (await explain(reply, id))[1],
  );

  app.get(
    '/api/problems/:id/verdicts',
    {
      schema: {
        ...byId,
        summary: "A model's verdicts on a problem",
        response: { 200: verdictsAnswerSchema },
      },
    },
    async ({ params: { id } }) => {
      await getProblem(storage, now(), id);
      return { enabled: model !== undefined, verdicts: await findVerdicts(storage, { problemId: id }) };
    },
  );

  app.post(
    '/api/problems/:id/verdicts',
    {
      schema: {
        ...byId,
        summary: "Sends a problem's evidence to the model, and stores its verdict",
        response: { 201: verdictSchema },
      },
    },
    async ({ params: { id } }, reply) => {
      if (model === undefined)
        throw new Problem(409, 'Verdicts are off. Set --verdict-url and --verdict-model.');
      const [problem, { hypotheses }] = await explain(reply, id);
      if (hypotheses.length === 0) throw new Problem(409, 'There is no evidence to write a verdict from.');
      const written = await askModel(model, problem, hypotheses);
      const content = {
        ...written,
        model: model.name,
        evidence: hypotheses.flatMap(({ evidence }) => evidence),
      };
      return reply.code(201).send(await addVerdict(storage, now(), id, content));
    },
  );

  app.put(
    '/api/verdicts/:id/feedback',
    {
      schema: {
        ...byId,
        summary: 'Says whether a verdict was right, in place of what you said before',
        body: parameters(feedbackSchema.shape),
        response: { 200: verdictSchema },
      },
    },
    async ({ params: { id }, body, actor }) => giveFeedback(storage, now(), { ...body, id, by: actor?.name }),
  );
}

export const causesFeature: Feature<Config> = {
  tables: [verdictsTable, feedbackTable],
  routes,
  jobs: ({ storage, log }) => [
    {
      name: 'old problems',
      every: hours(1),
      run: async (at, abort) =>
        pruneProblems(storage, await believedTime({ storage, log }, at), forgetVerdicts, abort),
    },
  ],
};
