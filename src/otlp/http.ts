import type {} from '@fastify/swagger';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { byteBudget, type Claim } from './byte-budget.ts';
import { decompressorFor } from './compression.ts';
import { allowOrigins } from './cors.ts';
import { OtlpError } from './errors.ts';
import { jsonToProtobuf, objectToProtobuf } from './from-json.ts';
import { readBody } from './http-body.ts';
import { MAX_BUFFERED_BYTES } from './limits.ts';
import type { Message } from './message-types.ts';
import { rpcStatusMessage } from './messages.ts';
import type { Receipt, Receiver, Sender } from './receiver.ts';
import { RETRY_AFTER_SECONDS, refuse } from './refusals.ts';
import { exportResponse, type Signal, signals } from './signals.ts';
import { ownTurn } from './turns.ts';

interface OtlpHttpOptions {
  receiver: Receiver;
  corsOrigins: string[];
}

const JSON_TYPE = 'application/json';
const PROTOBUF_TYPES = ['application/x-protobuf', 'application/protobuf'];

/** The OTLP/HTTP routes under `/v1`, as a Fastify plug-in that shares no parser or error handler. */
export async function otlpHttp(app: FastifyInstance, { receiver, corsOrigins }: OtlpHttpOptions) {
  await app.register(routes, { receiver, corsOrigins, prefix: '/v1/' });
}

async function routes(app: FastifyInstance, { receiver, corsOrigins }: OtlpHttpOptions): Promise<void> {
  const openClaim = byteBudget(MAX_BUFFERED_BYTES);

  function sendRefusal(reply: FastifyReply, error: unknown, httpStatus?: number): FastifyReply {
    const { http, grpc, message, retry } = refuse(receiver, error, senderOf(reply.request));
    if (retry) reply.header('retry-after', RETRY_AFTER_SECONDS);
    if (http === 401) reply.header('www-authenticate', 'Bearer');
    return send(reply.code(httpStatus ?? http), { code: grpc, message }, rpcStatusMessage);
  }

  /** Runs before Fastify looks at the body. */
  async function admit(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply | undefined> {
    if (request.method !== 'POST') {
      const error = new OtlpError('unsupported_format', `OTLP is sent with POST, not ${request.method}.`);
      return sendRefusal(reply.header('allow', 'POST'), error, 405);
    }
    await receiver.authorize(request.headers.authorization);
    if (mediaType(request) !== JSON_TYPE && !PROTOBUF_TYPES.includes(mediaType(request))) {
      throw new OtlpError('unsupported_format', `Content-Type must be ${PROTOBUF_TYPES[0]} or ${JSON_TYPE}.`);
    }
    return undefined;
  }

  app.setErrorHandler((error, _request, reply) => sendRefusal(reply, error));
  // The handler reads the body itself, against the budget.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _payload, done) => done(null));
  await allowOrigins(app, corsOrigins);

  const options = { onRequest: admit, schema: { hide: true } };
  for (const signal of Object.values(signals)) {
    app.all(signal.name, options, async (request, reply) => {
      const claim = openClaim();
      try {
        const receipt = await receive(receiver, signal, request, claim);
        return send(reply, exportResponse(signal, receipt), signal.response);
      } finally {
        claim.release();
      }
    });
  }
}

async function receive(
  receiver: Receiver,
  signal: Signal,
  request: FastifyRequest,
  claim: Claim,
): Promise<Receipt> {
  const decompress = decompressorFor(request.headers['content-encoding']);
  const sent = await readBody(request.raw, claim);
  await ownTurn();
  const body = decompress(sent);
  const protobuf = mediaType(request) === JSON_TYPE ? jsonToProtobuf(body, signal.request) : body;
  // Not awaited, so that the expanded body can be freed while the disk is written.
  return receiver.export(signal.name, protobuf, senderOf(request));
}

export function senderOf({ ip, headers }: FastifyRequest): Sender {
  return { address: ip, agent: headers['user-agent'] };
}

function mediaType(request: FastifyRequest): string {
  const [type = ''] = (request.headers['content-type'] ?? '').split(';', 1);
  return type.trim().toLowerCase();
}

/** Answers in the request's own format; in JSON if it has none, since then a person is reading. */
function send(reply: FastifyReply, body: object, message: Message): FastifyReply {
  const type = mediaType(reply.request);
  if (PROTOBUF_TYPES.includes(type)) return reply.type(type).send(objectToProtobuf(body, message));
  // Given bytes, Fastify adds no charset, which some exporters would not recognise.
  return reply.type(JSON_TYPE).send(Buffer.from(JSON.stringify(body)));
}
