import { unescape } from 'node:querystring';
import * as v from 'valibot';
import { readableText } from '../../base/files';
import type { Host } from '../../base/host';
import { isInside } from '../../base/paths';
import { textAt } from '../../helm/chart/metadata';
import { parseDocument } from '../../syntax/yaml/parse';
import { itemsAt } from '../../syntax/yaml/tree';
import type { Client } from './client';
import { parseJson } from './json';
import { isAllowedHost, toWebUrl } from './policy';

export interface Login {
  readonly username: string;
  readonly password: string;
}

/** In Docker's files, the user of a login whose password is a refresh token. */
export const TOKEN_USER = '<token>';

export const DOCKER_HUB = 'registry-1.docker.io';
const DOCKER_HUB_SERVER = 'https://index.docker.io/v1/';

const text = v.fallback(v.string(), '');
const RegistryEntry = v.object({ auth: text, username: text, password: text, identitytoken: text });
const RegistryConfig = v.object({
  auths: v.fallback(v.record(v.string(), RegistryEntry), {}),
  credHelpers: v.fallback(v.record(v.string(), text), {}),
  credsStore: text,
});
const HelperAnswer = v.object({ Username: text, Secret: v.pipe(v.string(), v.nonEmpty()) });

/** For `RequestOptions`. */
export function basicAuthorization(url: URL, login: Login | undefined): Map<string, string> {
  const encoded = login && Buffer.from(`${login.username}:${login.password}`).toString('base64');
  return new Map(encoded ? [[url.origin, `Basic ${encoded}`]] : []);
}

/** The URL's own login, or that of the nearest repository in Helm's `repositories.yaml` that the URL lies in. */
export function findRepositoryLogin(host: Host, url: URL): Login | undefined {
  const { root } = parseDocument(readAfresh(host, host.helmFolders.repositoriesFile) ?? '');
  const logins = itemsAt(root, 'repositories').flatMap((entry) => {
    const known = toWebUrl(textAt(entry, 'url'));
    if (known?.origin !== url.origin) return [];
    const [username, password] = [textAt(entry, 'username'), textAt(entry, 'password')];
    const login = username || password ? { username, password } : loginInUrl(known);
    const folder = known.pathname.replace(/\/+$/, '');
    return login && isInside(folder, url.pathname) ? { folder, login } : [];
  });
  return loginInUrl(url) ?? logins.sort((a, b) => b.folder.length - a.folder.length)[0]?.login;
}

export function loginInUrl({ username, password }: URL): Login | undefined {
  return username || password ? { username: unescape(username), password: unescape(password) } : undefined;
}

/** From Helm's registry file, then Docker's, or from the credential helper that the file names. */
export async function findRegistryLogin(client: Client, host: Host, registry: URL): Promise<Login | undefined> {
  const isThisRegistry = ([server]: [string, unknown]): boolean =>
    registryHost(server.replace(/^\w+:\/\/|\/.*/g, '')) === registry.host;
  for (const file of client.network.registryFiles) {
    const config = parseJson(RegistryConfig, readAfresh(host, file));
    if (!config) continue;
    const [storedAs, entry] = Object.entries(config.auths).find(isThisRegistry) ?? [];
    const helper = Object.entries(config.credHelpers).find(isThisRegistry)?.[1] || config.credsStore;
    const server = registry.host === DOCKER_HUB ? DOCKER_HUB_SERVER : (storedAs ?? registry.host);
    const login = (await askRegistryHelper(client, helper, server)) ?? (entry && loginInEntry(entry));
    if (login) return login;
  }
  return undefined;
}

/** Docker Hub has several names, and one of them serves. */
export function registryHost(name: string): string {
  return name
    .toLowerCase()
    .replace(/^(index\.)?docker\.io$/, DOCKER_HUB)
    .replace(/:443$/, '');
}

/** From the credential helper in the user's git configuration. */
export async function findGitLogin({ network, policy, signal }: Client, url: URL): Promise<Login | undefined> {
  const ask = async (about: URL): Promise<Login | undefined> => {
    const answer = (await network.askGitHelper(about, signal)) ?? '';
    const [username = '', password] = [/^username=(.*)/m, /^password=(.*)/m].map((field) => field.exec(answer)?.[1]);
    return password === undefined ? undefined : { username, password };
  };
  const login = await ask(url);
  if (!login || isAllowedHost(policy, url)) return login;
  // A pipeline's helper may print its token whoever asks, and a pull request can name any host.
  return (await ask(new URL('https://mergelint.invalid')))?.password === login.password ? undefined : login;
}

async function askRegistryHelper(
  { network, signal }: Client,
  name: string,
  server: string,
): Promise<Login | undefined> {
  if (!/^[\w.-]+$/.test(name)) return undefined;
  const answer = parseJson(HelperAnswer, await network.askRegistryHelper(name, server, signal));
  return answer && { username: answer.Username, password: answer.Secret };
}

function loginInEntry(entry: v.InferOutput<typeof RegistryEntry>): Login | undefined {
  if (entry.identitytoken) return { username: TOKEN_USER, password: entry.identitytoken };
  const decoded = /^([^:]*):(.*)/s.exec(Buffer.from(entry.auth, 'base64').toString());
  const [, username = entry.username, password = entry.password] = decoded ?? [];
  return password ? { username, password } : undefined;
}

/** The user may have logged in since the editor last read the file. */
function readAfresh(host: Host, file: string): string | undefined {
  host.forget(file);
  return readableText(host.disk, file);
}
