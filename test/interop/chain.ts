import { type Language, startService } from './programs.ts';
import { startRelay } from './relay.ts';

/** Each calls the next. */
export const LANGUAGES: Language[] = ['node', 'python', 'go', 'java'];

type Protocol = 'grpc' | 'http/protobuf' | 'http/json';

/** Python and Go take JSON from exporters of other names, and Go only for spans. Java has none. */
const FOR_JSON: Record<Language, Record<string, string>> = {
  node: {},
  python: {
    OTEL_TRACES_EXPORTER: 'otlp_json_http',
    OTEL_LOGS_EXPORTER: 'otlp_json_http',
    OTEL_METRICS_EXPORTER: 'otlp_json_http',
  },
  go: {
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf',
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json',
    OTEL_TRACES_EXPORTER: 'otlptracehttp',
  },
  java: { OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf' },
};

export interface Sending {
  protocol: Protocol;
  /** Of the OTLP receiver. */
  port: number;
  env(language: Language, protocol: Protocol): Record<string, string>;
}

export async function startChain({ protocol, port, env }: Sending) {
  const members = [];
  // From the last, so that each can be told of the next.
  for (const language of LANGUAGES.toReversed()) {
    const relay = await startRelay(port);
    const service = await startService(language, {
      endpoint: `http://127.0.0.1:${relay.port}`,
      env: {
        NEXT_URL: members[0]?.service.url ?? '',
        OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
        ...(protocol === 'http/json' && FOR_JSON[language]),
        ...env(language, protocol),
      },
    });
    members.unshift({ language, relay, service });
  }
  return {
    urls: members.map(({ service }) => service.url),
    formats: () => Object.fromEntries(members.map(({ language, relay }) => [language, relay.formats()])),
    errors: () => members.map(({ service }) => service.errors()).join('\n'),
    stop: () => Promise.all(members.map(({ service, relay }) => service.stop().then(relay.stop))),
  };
}
