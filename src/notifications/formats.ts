import type { Transition } from '../problems/transitions.ts';

/** A transition, as it was when it was first due, and the page of its problem. */
export interface Message extends Transition {
  link?: string;
}

const PAGERDUTY_SUMMARY_LIMIT = 1024;

/** Telemetry must not add a line or a header of its own, nor steer the terminal of a mail reader. */
const oneLine = (text: string): string => text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ');

export function headline({ kind, problem }: Message): string {
  const state = kind === 'opened' || kind === 'escalated' ? problem.severity : kind;
  return oneLine(`[${state}] ${problem.title}`);
}

export function lines({ kind, problem, link }: Message): string[] {
  const by = (kind === 'resolved' ? problem.resolved : problem.acknowledged)?.by;
  const news = {
    opened: [problem.reason, ...problem.evidence.map(({ text }) => text)],
    escalated: [`It has become worse. ${problem.reason}`],
    acknowledged: [`${by ?? 'Somebody'} is looking into it.`],
    resolved: [by ? `${by} resolved it.` : 'It is over.'],
  };
  return [...news[kind].map(oneLine), `It began at ${problem.startedAt}.`, ...(link ? [link] : [])];
}

export function forWebhook({ id, kind, at, problem, link }: Message): object {
  return { id, event: kind, at, link, problem };
}

/** Telemetry must not become a link or a mention. Slack reads `<!channel>` as one, and its imitators `@channel`. */
export function forSlack(message: Message): object {
  const text = [headline(message), ...lines(message)]
    .join('\n')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(/@|\](?=\()/g, '$&\u200b');
  return { text, mrkdwn: false, unfurl_links: false };
}

export function forPagerDuty(message: Message, routingKey: string): object {
  const { kind, problem, link } = message;
  const event = { routing_key: routingKey, dedup_key: `truespan-${problem.id}` };
  if (kind === 'acknowledged') return { ...event, event_action: 'acknowledge' };
  if (kind === 'resolved') return { ...event, event_action: 'resolve' };
  return {
    ...event,
    event_action: 'trigger',
    client: 'Truespan',
    links: link ? [{ href: link, text: 'Open in Truespan' }] : [],
    payload: {
      summary: `${problem.title}: ${problem.reason}`.slice(0, PAGERDUTY_SUMMARY_LIMIT).toWellFormed(),
      source: problem.service || 'truespan',
      severity: problem.severity,
      timestamp: problem.startedAt,
      class: problem.kind,
      group: problem.env,
      custom_details: { evidence: problem.evidence.map(({ text }) => text) },
    },
  };
}
