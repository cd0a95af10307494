import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction, type TcpSocketConnectOpts } from 'node:net';
import { pipeline, type Readable } from 'node:stream';
import { checkServerIdentity } from 'node:tls';
import { createGunzip } from 'node:zlib';
import { HttpsProxyAgent } from 'https-proxy-agent';
import type { HttpRequest, HttpResponse, SendFault } from '../../base/network';
import { bareHost } from './addresses';

export async function send(request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
  signal.throwIfAborted();
  const stop = new AbortController();
  const cancel = (): void => stop.abort(signal.reason);
  const silence = setTimeout(() => stop.abort(fault('SILENT')), request.silenceSeconds * 1000);
  const deadline = setTimeout(() => stop.abort(fault('OVERDUE')), request.totalSeconds * 1000);
  signal.addEventListener('abort', cancel);
  try {
    const response = await open(request, stop.signal);
    const { statusCode: status = 0 } = response;
    const headers = Object.fromEntries(Object.entries(response.headers).map(([name, value]) => [name, String(value)]));
    if (status === 200) return { status, headers, body: await readBody(request, response, () => silence.refresh()) };
    response.destroy();
    return { status, headers, body: Buffer.alloc(0) };
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    clearTimeout(silence);
    clearTimeout(deadline);
    signal.removeEventListener('abort', cancel);
  }
}

function open({ url, route, headers, body }: HttpRequest, signal: AbortSignal): Promise<IncomingMessage> {
  const host = bareHost(url);
  return new Promise((resolve, reject) => {
    let isAtProxy = route.proxy !== undefined;
    if (route.proxy && !(URL.canParse(route.proxy) && /^https?:/i.test(route.proxy))) throw fault('PROXY');
    const options: https.RequestOptions & Partial<TcpSocketConnectOpts> = {
      host,
      port: Number(url.port) || undefined,
      path: url.pathname + url.search,
      method: body ? 'POST' : 'GET',
      headers,
      signal,
      // A connection from a pool could lead to another address than the one that was judged.
      agent: route.proxy ? new HttpsProxyAgent(route.proxy, { signal }) : false,
      lookup: answerWith(route.addresses),
      // Node gives each address but the last 250 ms, which is too short for a far host.
      autoSelectFamilyAttemptTimeout: 2500,
      // Through a proxy, the certificate of an IP address would be checked against `localhost`.
      checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
    };
    (url.protocol === 'https:' ? https : http)
      .request(options, resolve)
      .on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
        isAtProxy = statusCode !== 200;
        if (isAtProxy) reject(fault('PROXY'));
      })
      .on('error', (error) => reject(isAtProxy ? fault('PROXY') : error))
      // An answer that switches protocols ends with neither a response nor an error.
      .on('close', () => reject(Object.assign(new Error('closed'), { code: 'ECONNRESET' })))
      .end(body);
  });
}

function answerWith(addresses: readonly string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_, options, answer) =>
    process.nextTick(() => (options.all ? answer(null, all) : answer(null, all[0]?.address ?? '', all[0]?.family)));
}

async function readBody(request: HttpRequest, response: IncomingMessage, onData: () => void): Promise<Buffer> {
  // Some servers call a `.tgz` file gzip-encoded. Its digest is that of the bytes as they are sent.
  const isPacked = 'accept-encoding' in request.headers && response.headers['content-encoding'] === 'gzip';
  const stream: Readable = isPacked ? pipeline(response, createGunzip(), () => undefined) : response;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    onData();
    size += chunk.length;
    if (size > request.byteLimit) throw fault('TOO_LARGE');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

function fault(code: SendFault): Error {
  return Object.assign(new Error(code), { code });
}
