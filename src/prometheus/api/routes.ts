import type { FastifyInstance, FastifyRequest } from 'fastify';
import manifest from '../../../package.json' with { type: 'json' };
import { groupBy } from '../../lists/lists.ts';
import { PromqlError } from '../../promql/errors.ts';
import { compareLabels, matches } from '../../promql/labels.ts';
import { parse, parseSelector, selectorsOf } from '../../promql/parse.ts';
import type { Query } from '../../promql/query.ts';
import { now, type Window } from '../../time/time.ts';
import { type Beginning, evaluatePromql } from '../evaluate.ts';
import { findExemplars } from '../exemplars.ts';
import { type Listing, listLabelNames, listLabelValues, listMetadata, listSeries } from '../listing.ts';
import { windowOf } from '../select/points.ts';
import { cut, sendError, success, valueJson } from './envelope.ts';
import { Form, invalid } from './form.ts';
import { REFERENCE } from './reference.ts';

/** Clients choose the calls that they make by this. */
const API_VERSION = '3.5.0';

const MAX_STEPS = 11_000;
const LONGEST_TIMEOUT_MS = 120_000;

/** Without `start`, a listing looks this far back. */
const USUAL_LISTING_MS = 7 * 86_400_000;

function windowIn(form: Form): Window {
  const toMs = form.time('end', Date.now());
  const fromMs = form.time('start', Math.min(toMs, Date.now()) - USUAL_LISTING_MS);
  if (toMs < fromMs) throw invalid('end', 'end timestamp must not be before start time');
  return windowOf(fromMs, toMs);
}

function listingIn(form: Form, signal: AbortSignal): Listing {
  const selectors = form.all('match[]').map((text) => form.parsed('match[]', text, parseSelector));
  if (selectors.some((matchers) => matches(matchers)({})))
    throw invalid('match[]', 'match[] must contain at least one non-empty matcher');
  return { window: windowIn(form), selectors: selectors.length > 0 ? selectors : [[]], signal };
}

function rangeIn(form: Form): { startMs: number; endMs: number; stepMs: number } {
  const [startMs, endMs] = [form.time('start'), form.time('end')];
  if (endMs < startMs) throw invalid('end', 'end timestamp must not be before start time');
  const stepMs = form.duration('step');
  if (stepMs <= 0)
    throw invalid(
      'step',
      'zero or negative query resolution step widths are not accepted. Try a positive integer',
    );
  if ((endMs - startMs) / stepMs > MAX_STEPS)
    throw new PromqlError(
      'bad_data',
      'exceeded maximum resolution of 11,000 points per timeseries. Try decreasing the query resolution (?step=XX)',
    );
  return { startMs, endMs, stepMs };
}

/** Undoes the escaping by which a name outside the classic alphabet is put in a path. */
function labelIn({ params }: FastifyRequest): string {
  const { name } = params as { name: string };
  if (!name.startsWith('U__')) return name;
  return name
    .slice(3)
    .replace(/__|_(10[0-9a-f]{4}|[0-9a-f]{1,5})_/gi, (_, code) =>
      code ? String.fromCodePoint(Number.parseInt(code, 16)) : '_',
    );
}

function listed(items: unknown[], form: Form): object {
  const kept = cut(items, form.limit());
  return success(kept.items, kept.warnings);
}

/** Prometheus's HTTP API. */
export function queryRoutes(app: FastifyInstance, context: Beginning): void {
  app.setErrorHandler(sendError);
  app.addContentTypeParser('application/x-www-form-urlencoded', { parseAs: 'string' }, (_, body, done) =>
    done(null, body),
  );

  function route(
    url: keyof typeof REFERENCE,
    answer: (form: Form, signal: AbortSignal, request: FastifyRequest) => Promise<object>,
  ): void {
    app.route({
      method: ['GET', 'POST'],
      url: `/prometheus/api/v1/${url}`,
      schema: REFERENCE[url],
      validatorCompiler: () => () => true,
      handler(request, reply) {
        const gone = new AbortController();
        reply.raw.once('close', () => reply.raw.writableEnded || gone.abort());
        return answer(new Form(request), gone.signal, request);
      },
    });
  }

  async function run(form: Form, query: Query, signal: AbortSignal): Promise<object> {
    const optional = (name: string): number | undefined =>
      form.text(name) ? Math.max(form.duration(name), 0) || undefined : undefined;
    const timeoutMs = Math.min(optional('timeout') ?? LONGEST_TIMEOUT_MS, LONGEST_TIMEOUT_MS);
    const limit = form.limit();
    form.parsed('query', query.expression, parse);
    const result = await evaluatePromql(context, query, {
      signal,
      timeoutMs,
      lookbackMs: optional('lookback_delta'),
    });
    if (!('series' in result)) return success(valueJson(result), result.warnings, result.infos);
    const { items: series, warnings } = cut(result.series, limit);
    return success(valueJson({ ...result, series }), [...result.warnings, ...warnings], result.infos);
  }

  route('query', async (form, signal) =>
    run(form, { expression: form.text('query'), timeMs: form.time('time', Date.now()) }, signal),
  );
  route('query_range', async (form, signal) =>
    run(form, { expression: form.text('query'), ...rangeIn(form) }, signal),
  );

  route('series', async (form, signal) => {
    if (form.all('match[]').length === 0) throw new PromqlError('bad_data', 'no match[] parameter provided');
    return listed((await listSeries(context, listingIn(form, signal))).sort(compareLabels), form);
  });
  route('labels', async (form, signal) =>
    listed(await listLabelNames(context, listingIn(form, signal)), form),
  );
  route('label/:name/values', async (form, signal, request) =>
    listed(await listLabelValues(context, listingIn(form, signal), labelIn(request)), form),
  );

  route('metadata', async (form, signal) => {
    const all = await listMetadata(await context.begin('metrics', now(), signal), windowIn(form));
    const wanted = all.filter(({ name }) => [name, ''].includes(form.text('metric')));
    const entries = [...groupBy(wanted, ({ name }) => name)].map(([name, group]) => [
      name,
      group.slice(0, form.limit('limit_per_metric')).map(({ type, unit, help }) => ({ type, unit, help })),
    ]);
    return success(Object.fromEntries(entries.slice(0, form.limit())));
  });

  route('query_exemplars', async (form, signal) => {
    const selectors = form.parsed('query', form.text('query'), selectorsOf);
    const { data, warnings } = await findExemplars(
      await context.begin('metrics', now(), signal),
      windowIn(form),
      selectors,
    );
    return success(data, warnings);
  });

  route('status/buildinfo', async () =>
    success({
      version: API_VERSION,
      revision: `truespan-${manifest.version}`,
      branch: '',
      buildUser: '',
      buildDate: '',
      goVersion: '',
    }),
  );
}
