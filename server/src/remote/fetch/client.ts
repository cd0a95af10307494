import { setTimeout as sleep } from 'node:timers/promises';
import { DOWNLOAD_LIMITS, inMegabytes } from '../../base/limits';
import type { HttpResponse, Network } from '../../base/network';
import { quoted } from '../../base/quote';
import { errorCode, FetchFailure } from './failure';
import { findRefusal, toWebUrl, type NetworkPolicy } from './policy';

export interface Client {
  readonly network: Network;
  readonly policy: NetworkPolicy;
  readonly signal: AbortSignal;
}

export interface RequestOptions {
  readonly byteLimit: number;
  readonly headers?: Readonly<Record<string, string>>;
  /** Makes it a POST, which follows no redirect. */
  readonly body?: Uint8Array;
  /** `Authorization` headers by origin, so that a redirect takes none to another host or port. */
  readonly authorizations?: ReadonlyMap<string, string>;
}

export interface Reply extends HttpResponse {
  /** After redirects. */
  readonly url: URL;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const CUT_OFF = ['ECONNRESET', 'EPIPE', 'Z_BUF_ERROR'];
const FIRST_WAIT_SECONDS = 0.5;

/** Every request goes through here, and every step of it is judged by the policy. Throws `FetchFailure`. */
export async function request(client: Client, start: URL, options: RequestOptions): Promise<Reply> {
  let url = start;
  for (let redirects = 0; redirects <= DOWNLOAD_LIMITS.redirects; redirects++) {
    const response = await sendWithRetries(client, url, options);
    const { location } = response.headers;
    if (!REDIRECTS.includes(response.status) || !location || options.body) return { ...response, url };
    const next = toWebUrl(location, url);
    if (!next) throw new FetchFailure(`${quoted(url.host)} redirects to something that is not an HTTP URL.`);
    url = next;
  }
  throw new FetchFailure(`${quoted(start.host)} redirects more than ${DOWNLOAD_LIMITS.redirects} times.`);
}

/** `wanted` says what was asked for, and `howToLogIn` is a sentence. */
export function requireBody({ url, status, body }: Reply, wanted: string, howToLogIn: string): Buffer {
  if (status === 200) return body;
  const answer = `${quoted(url.host)} answered ${status} for ${wanted}`;
  if (status === 401 || status === 403) {
    throw new FetchFailure(`${answer}: the credentials are missing or refused. ${howToLogIn}`);
  }
  if (isBusy(status)) throw new FetchFailure(`${answer}, ${DOWNLOAD_LIMITS.retries + 1} times. Try again later.`);
  throw new FetchFailure(`${answer}. Check the URL, the name and the version.`);
}

/** Throws `FetchFailure`. */
export function requireWebUrl(text: string, base?: URL): URL {
  const url = toWebUrl(text, base);
  if (url) return url;
  throw new FetchFailure(
    'Its URL is not a valid `https://` or `oci://` URL. Correct it, or replace it with `--mirror`.',
  );
}

/** `Retry-After` holds seconds or a date. */
export function secondsBeforeRetry(retriesSoFar: number, retryAfter = '', now = Date.now()): number {
  const asked = /^\d+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - now) / 1000;
  const seconds = Number.isNaN(asked) ? FIRST_WAIT_SECONDS * 2 ** retriesSoFar : Math.max(asked, 0);
  return Math.min(seconds, DOWNLOAD_LIMITS.longestRetryWaitSeconds);
}

async function sendWithRetries(client: Client, url: URL, options: RequestOptions): Promise<HttpResponse> {
  for (let retries = 0; ; retries++) {
    const isLast = retries === DOWNLOAD_LIMITS.retries;
    const response = await sendIfAllowed(client, url, options).catch((error: unknown) => {
      const code = errorCode(error);
      if (!code || error instanceof FetchFailure) throw error;
      if (isLast || !CUT_OFF.includes(code)) throw new FetchFailure(explain(code, url, options.byteLimit), code);
    });
    if (response && (isLast || !isBusy(response.status))) return response;
    const seconds = secondsBeforeRetry(retries, response ? response.headers['retry-after'] : undefined);
    await sleep(seconds * 1000, undefined, { signal: client.signal });
  }
}

async function sendIfAllowed(client: Client, url: URL, options: RequestOptions): Promise<HttpResponse> {
  const { network, policy, signal } = client;
  // Even a look-up tells somebody something.
  refuse(findRefusal(policy, url));
  const route = await network.findRoute(url);
  refuse(findRefusal(policy, url, route.scope));
  const authorization = options.authorizations?.get(url.origin);
  const headers = { 'user-agent': 'mergelint', ...options.headers, ...(authorization && { authorization }) };
  const { silenceSeconds, totalSeconds } = DOWNLOAD_LIMITS;
  const { body, byteLimit } = options;
  return network.send({ url, route, headers, body, byteLimit, silenceSeconds, totalSeconds }, signal);
}

function refuse(refusal: string | undefined): void {
  if (refusal) throw new FetchFailure(refusal);
}

function isBusy(status: number): boolean {
  return status === 429 || status >= 500;
}

function explain(code: string, url: URL, byteLimit: number): string {
  const host = quoted(url.host);
  const { silenceSeconds, totalSeconds } = DOWNLOAD_LIMITS;
  if (code === 'TOO_LARGE') return `The answer of ${host} is larger than the limit of ${inMegabytes(byteLimit)}.`;
  if (code === 'SILENT') return `${host} sent nothing for ${silenceSeconds} seconds. Try again later.`;
  if (code === 'OVERDUE') return `The answer of ${host} took more than ${totalSeconds} seconds. Try again later.`;
  if (code === 'PROXY') return `The proxy did not connect to ${host}. Check HTTPS_PROXY and NO_PROXY.`;
  if (CUT_OFF.includes(code)) return `The connection to ${host} was cut off. Try again later.`;
  if (/CERT|SIGNATURE/.test(code)) {
    return `The certificate of ${host} is not trusted (${code}). If your own authority signed it, set NODE_EXTRA_CA_CERTS.`;
  }
  if (/^(ENOTFOUND|EAI_)/.test(code)) return `The name ${host} was not found (${code}). Check the URL and the network.`;
  return `The connection to ${host} failed (${code}). Check the URL and the network.`;
}
