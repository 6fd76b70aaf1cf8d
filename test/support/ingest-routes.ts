const PROTOBUF = { 'content-type': 'application/x-protobuf' };

/** Posts bytes to a route for senders. The answer is given as text, whatever its format. */
export async function postBytes(
  url: string,
  path: string,
  body: Buffer,
  headers: Record<string, string> = {},
) {
  const response = await fetch(url + path, { method: 'POST', headers: { ...PROTOBUF, ...headers }, body });
  return { status: response.status, text: await response.text() };
}

export const REMOTE_WRITE = '/prometheus/api/v1/write';
export const PPROF = '/v1/pprof?service=shop';
