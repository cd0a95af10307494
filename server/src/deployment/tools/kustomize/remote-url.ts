import type { GitRevision, RemoteFile } from '../../../remote/source';

/** What a URL in a kustomization names. `path` is a folder of the repository. */
export type KustomizeUrl = { readonly source: RemoteFile } | { readonly source: GitRevision; readonly path: string };

/** Up to where the repository's own path starts. */
const HOST = /^(?:(?:https?|ssh):\/\/[^/]+\/|[\w.-]+@[\w.-]+[:/]|github\.com[:/])/i;
const GITHUB = /^(?:\w+:\/\/)?(git@)?github\.com[:/]$/i;

/** What ends a repository's name, by precedence. With none of the others, that is its second step. */
const REPOSITORY = [/^(.*?_git\/[^/]+)(.*)/s, /^(.*?)\/\/(.*)/s, /^(.*?\.git)(\/.*|)$/s, /^([^/]+\/[^/]+)(.*)/s];

const GIT_PARAMETERS = ['ref', 'version', 'timeout', 'submodules'];

/** Undefined for a form that kustomize does not load over the network. `mayBeFolder` is set for a resource. */
export function parseKustomizeUrl(url: string, mayBeFolder: boolean): KustomizeUrl | undefined {
  const [, address = '', query = ''] = /^(?:git::)?([^?]*)\??(.*)$/is.exec(url)!;
  const parameters = new URLSearchParams(query);
  const host = HOST.exec(address)?.[0];
  if (host === undefined) return undefined;
  const rest = address.slice(host.length);
  const [, repository, path = ''] = REPOSITORY.map((pattern) => pattern.exec(rest)).find(Boolean) ?? [];
  if (/^https?:/i.test(url) && (!mayBeFolder || !repository || looksLikeFile(rest, parameters)))
    return { source: { kind: 'file', url } };
  if (!mayBeFolder || !repository) return undefined;
  const start = host.replace(GITHUB, (_, login?: string) => (login ? 'git@github.com:' : 'https://github.com/'));
  const value = parameters.get('ref') || parameters.get('version') || '';
  return {
    source: { kind: 'git', url: start + repository, reference: { kind: 'any', value: value === 'HEAD' ? '' : value } },
    path: path.replace(/^\/+/, ''),
  };
}

/** kustomize asks the server for a file, and clones where there is none. A check must tell without asking. */
function looksLikeFile(path: string, parameters: URLSearchParams): boolean {
  if (/\/\/|\.git(\/|$)/.test(path)) return false;
  return (
    /\.(ya?ml|json)(\/raw)?$|\/releases\/(latest\/)?download\//i.test(path) ||
    [...parameters.keys()].some((name) => !GIT_PARAMETERS.includes(name))
  );
}
