import { evaluateRules } from '../alerts/evaluate.ts';
import { type Rule, ruleSchema } from '../alerts/rule.ts';
import type { AlertContext } from '../alerts/sources.ts';
import { type Slo, sloSchema } from '../slos/answers.ts';
import { evaluateSlos } from '../slos/evaluate.ts';
import { minutes, now, subtract } from '../time/time.ts';
import { services } from './services.ts';

const { cart, catalogue, checkout, gateway, orders, payment, search } = services;
const env = 'production';

const slos = [
  { name: 'Shop is up', service: gateway.name, type: 'availability', target: 97.5 },
  { name: 'Cart is up', service: cart.name, type: 'availability', target: 99.5 },
  { name: 'Payments go through', service: payment.name, type: 'availability', target: 93, window: '7d' },
  { name: 'Catalogue is quick', service: catalogue.name, type: 'latency', thresholdMs: 250, target: 99 },
  {
    name: 'Checkout is quick',
    description: 'People abandon a checkout that keeps them waiting.',
    service: checkout.name,
    endpoint: '/v1/checkouts',
    type: 'latency',
    thresholdMs: 1200,
    target: 99,
  },
];

const rules = [
  {
    name: 'Requests fail',
    measure: 'errorRate',
    groupBy: 'service',
    above: '8%',
    minSamples: 20,
    severity: 'critical',
  },
  { name: 'Search is slow', service: search.name, measure: 'p95', above: '400ms', window: '3m', for: '1m' },
  { name: 'Orders are slow', service: orders.name, measure: 'p90', above: '80ms', for: '2m' },
  { name: 'Nobody visits', service: gateway.name, below: 1, severity: 'critical' },
  { name: 'Payment logs errors', signal: 'logs', service: payment.name, q: 'level:error', above: 10 },
];

/** The shop's objectives and rules, as the options of those names. */
export const demoObjectives: { slos: Slo[]; rules: Rule[] } = {
  slos: slos.map((slo) => sloSchema.parse({ ...slo, env })),
  rules: rules.map((rule) => ruleSchema.parse({ ...rule, env })),
};

/** Evaluates them as the worker would have done while the history happened, so that past incidents have problems. */
export async function evaluateHistory(
  context: AlertContext,
  given: typeof demoObjectives,
  abort: AbortSignal,
): Promise<void> {
  const end = now();
  for (let ago = 52; ago >= 0 && !abort.aborted; ago -= 2) {
    const then = subtract(end, minutes(ago));
    const reading = await context.begin('traces', then);
    await Promise.all([
      evaluateSlos(reading, context.storage, given.slos),
      evaluateRules(context, given.rules, then),
    ]);
  }
}
