import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../support/chromium.ts';
import { INSTALLED } from './install.ts';
import { startGuardedTruespan, TOKEN } from './programs.ts';

const site = createServer(({ url }, response) => {
  const [name, type] = url === '/page.js' ? ['page.js', 'text/javascript'] : ['index.html', 'text/html'];
  createReadStream(`${INSTALLED}/browser/public/${name}`).pipe(response.setHeader('content-type', type));
});
const originOf = (host) => `http://${host}:${site.address().port}`;

let truespan;
let browser;
beforeAll(async () => {
  await once(site.listen(0, '127.0.0.1'), 'listening');
  truespan = await startGuardedTruespan({ args: ['--cors-origins', originOf('localhost')] });
  browser = await launchChromium();
});
afterAll(async () => {
  await browser?.close();
  await truespan?.stop();
  site.close();
});

/** Has a page send each signal, and returns the statuses that the browser let it see. */
async function report(origin, service, token = TOKEN) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(origin, { timeout: 0 });
  const statuses = await page.evaluate(
    async (options) => {
      const [seen, original] = [[], fetch];
      globalThis.fetch = async (...request) => {
        const response = await original(...request);
        seen.push(response.status);
        return response;
      };
      await globalThis.report(options);
      return seen;
    },
    { url: truespan.url, token, service },
  );
  await truespan.flush();
  return statuses;
}

const spansOf = async (service) => (await truespan.get('/api/spans', { service })).spans;

test('a page of a listed origin sends spans, exceptions, logs and metrics', async () => {
  const service = 'listed';
  expect(await report(originOf('localhost'), service)).toEqual([200, 200, 200]);
  expect(await spansOf(service)).toMatchObject([{ name: 'click' }]);
  expect(await truespan.get('/api/exceptions', { service })).toMatchObject({
    groups: [{ type: 'SyntaxError', count: 1 }],
  });
  expect(await truespan.get('/api/logs', { service })).toMatchObject({
    logs: [{ level: 'warn', body: 'the basket is empty' }],
  });
  expect(
    await truespan.get('/api/metrics/query', { service, metric: 'shop.clicks', agg: 'increase' }),
  ).toMatchObject({ series: [{ total: 3 }] });
});

test('a page with a wrong token can read its refusal, and so does not retry', async () => {
  expect(await report(originOf('localhost'), 'mistaken', 'not-the-token')).toEqual([401, 401, 401]);
  expect(await spansOf('mistaken')).toEqual([]);
});

test('a page of another origin stores nothing, and the operator can see why', async () => {
  expect(await report(originOf('127.0.0.1'), 'unlisted')).toEqual([]);
  expect(await spansOf('unlisted')).toEqual([]);
  const { senders } = await truespan.get('/api/status/senders');
  expect(senders[0].lastProblem).toContain(`The origin "${originOf('127.0.0.1')}" is not among the allowed`);
});
