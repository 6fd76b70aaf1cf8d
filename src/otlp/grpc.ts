import { isIPv6 } from 'node:net';
import { promisify } from 'node:util';
import {
  type handleUnaryCall,
  logVerbosity,
  Metadata,
  Server,
  ServerCredentials,
  ServerInterceptingCall,
  type ServerInterceptor,
  type StatusObject,
  setLogVerbosity,
} from '@grpc/grpc-js';
import { byteBudget } from './byte-budget.ts';
import { decompressorFor } from './compression.ts';
import { tooLarge, uploadStopped } from './errors.ts';
import { objectToProtobuf } from './from-json.ts';
import {
  http2Stream,
  leaveCompressed,
  MESSAGE_PREFIX_BYTES,
  type SentMessage,
  widenFlowControl,
} from './grpc-internals.ts';
import { MAX_BUFFERED_BYTES, MAX_REQUEST_BYTES, UPLOAD_TIMEOUT_MS } from './limits.ts';
import { retryInfoMessage, rpcStatusMessage } from './messages.ts';
import type { Receipt, Receiver, Sender } from './receiver.ts';
import { RETRY_AFTER_SECONDS, refuse } from './refusals.ts';
import { exportResponse, type Signal, signals } from './signals.ts';
import { ownTurn } from './turns.ts';

const MAX_STREAMS_PER_CONNECTION = 64;
const CLOSE_DEADLINE_MS = 5000;

/** Pings find connections whose peer has vanished, which would otherwise keep their share of the budget. */
const KEEPALIVE_MS = 60_000;

const retryInfo = {
  typeUrl: 'type.googleapis.com/google.rpc.RetryInfo',
  value: objectToProtobuf({ retryDelay: { seconds: RETRY_AFTER_SECONDS } }, retryInfoMessage).toString(
    'base64',
  ),
};

interface GrpcOptions {
  receiver: Receiver;
  host: string;
  port: number;
  tls?: { cert: Buffer; key: Buffer };
}

export interface GrpcListener {
  port: number;
  /** Lets calls in flight finish, for up to five seconds. */
  close(): Promise<void>;
}

export async function startGrpc(options: GrpcOptions): Promise<GrpcListener> {
  const { receiver } = options;
  // The library would print a failure to listen as well as report it.
  if (!process.env.GRPC_VERBOSITY) setLogVerbosity(logVerbosity.NONE);
  const server = new Server({
    interceptors: [admission(receiver)],
    // Enforced by `admission`, which can tell the receiver.
    'grpc.max_receive_message_length': -1,
    'grpc.max_concurrent_streams': MAX_STREAMS_PER_CONNECTION,
    'grpc.keepalive_time_ms': KEEPALIVE_MS,
    'grpc.enable_channelz': 0,
    'grpc.service_config_disable_resolution': 1,
  });
  widenFlowControl(server);

  function serve(path: string, answer: (message: SentMessage, sender: Sender) => Promise<Buffer>): void {
    const handler: handleUnaryCall<SentMessage, Buffer> = (call, respond) => {
      const sender = senderOf(call, call.metadata);
      answer(call.request, sender).then(
        (response) => respond(null, response),
        (error) => respond(refusalStatus(receiver, error, sender)),
      );
    };
    server.register(path, handler, same, same as never, 'unary');
  }

  // A call's own claim ends when its client goes, and its message would go on waiting uncounted.
  const openWait = byteBudget(MAX_BUFFERED_BYTES);
  for (const signal of Object.values(signals)) {
    serve(signal.grpcPath, async (message, sender) => {
      const wait = openWait();
      wait.add(message.body);
      await ownTurn().finally(wait.release);
      const receipt = await receive(receiver, signal, message, sender);
      return objectToProtobuf(exportResponse(signal, receipt), signal.response);
    });
  }

  return { port: await listen(server, options), close: () => close(server) };
}

function same<T>(value: T): T {
  return value;
}

function receive(
  receiver: Receiver,
  signal: Signal,
  { body, encoding }: SentMessage,
  sender: Sender,
): Promise<Receipt> {
  return receiver.export(signal.name, decompressorFor(encoding)(body), sender);
}

function senderOf(call: { getPeer(): string }, metadata?: Metadata): Sender {
  return { address: call.getPeer().replace(/:\d+$/, ''), agent: metadata?.get('user-agent')[0]?.toString() };
}

/** Authorizes a call before its message is read, and bounds the bytes held by each call and by all. */
function admission(receiver: Receiver): ServerInterceptor {
  const openClaim = byteBudget(MAX_BUFFERED_BYTES);
  return (_method, call) => {
    const stream = http2Stream(call);
    const claim = openClaim();
    let length = -MESSAGE_PREFIX_BYTES;
    let headers: Metadata | undefined;

    function onData(chunk: Buffer): void {
      try {
        length += chunk.length;
        if (length > MAX_REQUEST_BYTES) throw tooLarge();
        claim.add(chunk);
      } catch (error) {
        turnDown(error);
      }
    }

    function turnDown(error: unknown): void {
      stream.off('data', onData);
      call.sendStatus(refusalStatus(receiver, error, senderOf(call, headers)));
    }

    const timer = setTimeout(() => turnDown(uploadStopped()), UPLOAD_TIMEOUT_MS).unref();
    for (const event of ['end', 'close']) stream.once(event, () => clearTimeout(timer));
    leaveCompressed(call);
    stream.prependListener('data', onData).once('close', claim.release);
    return new ServerInterceptingCall(call, {
      start: (begin) =>
        begin({
          onReceiveMetadata(metadata, next) {
            headers = metadata;
            receiver
              .authorize(metadata.get('authorization')[0]?.toString())
              .then(() => next(metadata), turnDown);
          },
        }),
    });
  };
}

/** RetryInfo goes with UNAVAILABLE alone: on RESOURCE_EXHAUSTED it would make clients resend for ever. */
function refusalStatus(receiver: Receiver, error: unknown, sender: Sender): StatusObject {
  const { grpc: code, message, retry } = refuse(receiver, error, sender);
  const metadata = new Metadata();
  if (retry) {
    const status = objectToProtobuf({ code, message, details: [retryInfo] }, rpcStatusMessage);
    metadata.set('grpc-status-details-bin', status);
  }
  return { code, details: message, metadata };
}

async function listen(server: Server, { host, port, tls }: GrpcOptions): Promise<number> {
  const address = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  try {
    return await promisify(server.bindAsync).call(
      server,
      `dns:${address}`,
      tls
        ? ServerCredentials.createSsl(null, [{ cert_chain: tls.cert, private_key: tls.key }])
        : ServerCredentials.createInsecure(),
    );
  } catch (cause) {
    server.forceShutdown();
    const { message } = cause as Error;
    const reason = message.includes('EADDRINUSE')
      ? 'the port is in use. Stop the other program, or choose another with --grpc-port.'
      : message;
    throw new Error(`Cannot listen for gRPC on ${address}: ${reason}`, { cause });
  }
}

function close(server: Server): Promise<void> {
  return new Promise((resolve) => {
    const deadline = setTimeout(() => {
      server.forceShutdown();
      resolve();
    }, CLOSE_DEADLINE_MS);
    server.tryShutdown(() => {
      clearTimeout(deadline);
      resolve();
    });
  });
}
