import { once } from 'node:events';
import { Agent, type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';
import { text } from 'node:stream/consumers';

const agent = new Agent({ keepAlive: true, timeout: 2000 });

/** A GET, or a POST when there is a body. It costs less than `fetch`, and the client shares the machine. */
export async function exchange(
  url: string,
  body?: Buffer | string,
  headers?: OutgoingHttpHeaders,
): Promise<{ status: number | undefined; text: string }> {
  const sent = request(url, { agent, headers, method: body === undefined ? 'GET' : 'POST' }).end(body);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  return { status: response.statusCode, text: await text(response) };
}

/** The second type is for MCP, which insists on it. */
const JSON_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

/** An object is sent as JSON. */
export async function readText(url: string, body?: string | object): Promise<string> {
  const answer = await (typeof body === 'object'
    ? exchange(url, JSON.stringify(body), JSON_HEADERS)
    : exchange(url, body));
  if (!answer.status || answer.status >= 300) throw new Error(`${url} gave ${answer.status}: ${answer.text}`);
  return answer.text;
}

export async function readJson<Answer>(url: string): Promise<Answer> {
  return JSON.parse(await readText(url));
}
