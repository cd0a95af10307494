import * as v from 'valibot';
import { DOWNLOAD_LIMITS } from '../../base/limits';
import { asCode, quoted } from '../../base/quote';
import { request, requireBody, requireWebUrl, type Reply, type RequestOptions } from './client';
import { errorCode, FetchFailure } from './failure';
import { parseJson } from './json';
import { basicAuthorization, findRegistryLogin, loginInUrl, TOKEN_USER, type Login } from './logins';
import { findRefusal } from './policy';
import type { Session } from './session';

const token = v.fallback(v.pipe(v.string(), v.regex(/^[!-~]*$/)), '');
const TokenAnswer = v.object({ token, access_token: token });

/** What TLS makes of an answer in plain HTTP. A proxy cannot reach this machine's loopback at all. */
const NOT_TLS = /^(PROXY|EPROTO|ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG))$/;

/** Asks a registry about one repository, and meets its challenges. */
export class RegistryClient {
  private readonly authorizations = new Map<string, string>();

  constructor(
    private readonly session: Session,
    private readonly registry: URL,
    private readonly repository: string,
  ) {}

  /** `path` counts from the repository. Throws `FetchFailure` unless the answer is 200. */
  async get(path: string, wanted: string, options: RequestOptions): Promise<Reply> {
    const send = (): Promise<Reply> => {
      const url = requireWebUrl(path, new URL(`/v2/${this.repository}/`, this.registry.origin));
      return request(this.session, url, { ...options, authorizations: this.authorizations });
    };
    let reply = await send().catch(async (error: unknown) => {
      if (!NOT_TLS.test(errorCode(error) ?? '') || !(await this.mayBePlain())) throw error;
      this.registry.href = `http://${this.registry.href.slice('https://'.length)}`;
      return send();
    });
    if (reply.status === 401 && (await this.meetChallenge(reply))) reply = await send();
    requireBody(reply, wanted, howToLogIn(reply.url));
    return reply;
  }

  private async mayBePlain(): Promise<boolean> {
    const { network, policy } = this.session;
    const { scope } = await network.findRoute(this.registry);
    return !findRefusal(policy, new URL(`http://${this.registry.host}`), scope);
  }

  /** After a redirect, the challenge is another host's, and so is the login that answers it. */
  private async meetChallenge({ url, headers }: Reply): Promise<boolean> {
    const challenge = headers['www-authenticate'] ?? '';
    const login = await this.findLogin(url);
    const authorization = /(^|,\s*)bearer\s/i.test(challenge)
      ? `Bearer ${await this.requestToken(url, challenge, login)}`
      : basicAuthorization(url, login).get(url.origin);
    if (authorization) this.authorizations.set(url.origin, authorization);
    return authorization !== undefined;
  }

  private async findLogin(url: URL): Promise<Login | undefined> {
    const { session, registry } = this;
    const stated = url.origin === registry.origin && loginInUrl(registry);
    if (stated) return stated;
    const login = session.registryLogins.get(url.origin) ?? findRegistryLogin(session, session.host, url);
    session.registryLogins.set(url.origin, login);
    return login;
  }

  private async requestToken(challenger: URL, challenge: string, login: Login | undefined): Promise<string> {
    const parameter = (name: string): string | undefined => {
      const match = new RegExp(String.raw`\b${name}=(?:"([^"]*)"|([^\s,]+))`, 'i').exec(challenge);
      return match?.[1] ?? match?.[2];
    };
    const realm = requireWebUrl(parameter('realm') ?? '', challenger);
    const isRefresh = login?.username === TOKEN_USER;
    const fields = isRefresh
      ? new URLSearchParams({ grant_type: 'refresh_token', refresh_token: login.password, client_id: 'mergelint' })
      : realm.searchParams;
    const service = parameter('service');
    if (service) fields.set('service', service);
    fields.set('scope', parameter('scope') || `repository:${this.repository}:pull`);
    const reply = await request(this.session, realm, {
      byteLimit: DOWNLOAD_LIMITS.answerBytes,
      ...(isRefresh
        ? { headers: { 'content-type': 'application/x-www-form-urlencoded' }, body: Buffer.from(String(fields)) }
        : { authorizations: basicAuthorization(realm, login) }),
    });
    const answer = parseJson(TokenAnswer, requireBody(reply, 'a token', howToLogIn(challenger)).toString());
    const granted = answer?.token || answer?.access_token;
    if (!granted) throw new FetchFailure(`${quoted(realm.host)} gave no token. ${howToLogIn(challenger)}`);
    return granted;
  }
}

/** Many registries answer alike for a repository that is private and one that does not exist. */
function howToLogIn({ host }: URL): string {
  return `Check the name, or run ${asCode(`helm registry login ${host}`)}.`;
}
