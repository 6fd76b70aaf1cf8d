import { z } from 'zod';
import { accountOptions } from '../accounts/options.ts';
import { alertOptions } from '../alerts/options.ts';
import { anomalyOptions } from '../anomalies/options.ts';
import { causeOptions } from '../causes/options.ts';
import { clusterOptions } from '../cluster/options.ts';
import { dashboardOptions } from '../dashboards/options.ts';
import {
  names,
  nonEmptyText,
  number,
  option,
  optional,
  parsed,
  parseServerUrl,
  parseSize,
  text,
  type Values,
} from '../feature/options.ts';
import { metricOptions } from '../metrics/options.ts';
import { metricSourceOptions } from '../metrics/prometheus/options.ts';
import { retentionOptions } from '../retention/options.ts';
import { parseRetention } from '../schema/retention.ts';
import { sloOptions } from '../slos/options.ts';
import { sqlOptions } from '../sql/options.ts';
import { RESERVED_NAMES } from '../traces/routes.ts';

const dimensions = names.superRefine((list, context) => {
  const seen = new Set<string>();
  for (const name of list) {
    if (RESERVED_NAMES.includes(name))
      context.addIssue(`"${name}" is the name of a built-in dimension or parameter`);
    if (seen.has(name.toLowerCase()))
      context.addIssue(`"${name}" is listed twice (letter case does not count)`);
    seen.add(name.toLowerCase());
  }
  if (list.length > 16) context.addIssue('expected at most 16 dimensions');
});

const listening = {
  host: option(
    nonEmptyText,
    'address',
    '127.0.0.1',
    'address to listen on; any but loopback requires sign-in and tokens',
  ),
  port: option(number(0, 65_535), 'port', '4318', 'port of the UI, the API and OTLP/HTTP'),
  grpcPort: option(number(0, 65_535), 'port', '4317', 'port of OTLP/gRPC'),
  corsOrigins: option(names, 'origins', '', 'web origins that may send telemetry, with commas between'),
  allowedHosts: option(names, 'hosts', '', 'host names besides loopback ones by which the API may be called'),
  logLevel: option(
    text.transform((level) => level.toLowerCase()).pipe(z.enum(['debug', 'info', 'warn', 'error', 'silent'])),
    'level',
    'info',
    'what to log',
  ),
};

const storing = {
  dataDir: option(nonEmptyText, 'dir', 'truespan-data', 'where the store and the spool live'),
  clickhouseUrl: optional(
    parsed(parseServerUrl, 'an address such as http://user:password@host:8123/database'),
    'url',
    'use this ClickHouse server instead of the embedded engine',
  ),
  retention: optional(
    parsed(parseRetention, 'a time of up to ten years, such as 30d or 12h, or "forever"'),
    'time',
    'how long to keep raw data: 30d, 12h or forever. The store remembers it; a new one keeps spans and logs 30d, the rest 7d',
  ),
  dimensions: option(dimensions, 'names', '', 'attributes to make rollup dimensions, with commas between'),
  dimensionLimit: option(
    number(1, 1e6),
    'count',
    '1000',
    'endpoints, and values of a dimension, per service and day',
  ),
  spoolLimit: option(
    parsed(parseSize, 'a size such as 4GB'),
    'size',
    '4GB',
    'how much of each signal may wait to be loaded',
  ),
  ...metricOptions,
  ...retentionOptions,
  ...sqlOptions,
};

const alerting = { ...sloOptions, ...alertOptions, ...anomalyOptions, ...causeOptions };
const showing = { ...dashboardOptions, ...metricSourceOptions };

/** By their headings in `--help`. */
export const OPTION_GROUPS = {
  Listening: listening,
  Storage: storing,
  Access: accountOptions,
  Alerting: alerting,
  'Dashboards and outside metrics': showing,
  Cluster: clusterOptions,
};

/** Each option is a flag, a variable and a key of the configuration file, all from this one list. */
export const OPTIONS = {
  ...listening,
  ...storing,
  ...accountOptions,
  ...alerting,
  ...showing,
  ...clusterOptions,
};

export type OptionName = keyof typeof OPTIONS;
export type Config = Values<typeof OPTIONS>;
