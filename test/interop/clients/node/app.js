// The first service of the chain. Only the counter knows of OpenTelemetry.
const { metrics } = require('@opentelemetry/api');
const express = require('express');
const log = require('pino')();

const { NEXT_URL } = process.env;
const orders = metrics.getMeter('shop').createCounter('shop.orders');
const app = express();

app.use(express.static('../browser/public'));

app.get('/orders/:id', async (request, response) => {
  const { id } = request.params;
  orders.add(1);
  log.info(`order ${id} received`);
  log.warn(`order ${id} is late`);
  log.error(`order ${id} has no address`);
  response.send(`node ${NEXT_URL ? await (await fetch(`${NEXT_URL}/orders/${id}`)).text() : ''}`);
});

app.get('/refunds/:id', function refund(request) {
  throw new RangeError(`refund ${request.params.id} is too large`);
});

const server = app.listen(0, '127.0.0.1', () => console.error(`Listening on ${server.address().port}.`));
process.on('SIGTERM', () => server.close());
