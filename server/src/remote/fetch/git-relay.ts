import { DOWNLOAD_LIMITS } from '../../base/limits';
import type { GitRelay } from '../../base/network';
import { quoted } from '../../base/quote';
import { request, requireBody, type Reply } from './client';
import { FetchFailure } from './failure';
import { basicAuthorization, findGitLogin, findRepositoryLogin, loginInUrl } from './logins';
import type { Session } from './session';

const HOW_TO_LOG_IN = "Check the URL, or store a login in git's credential helper.";

/** Carries git's requests to a repository, under the same rules as any other request. */
export function createGitRelay(session: Session, start: URL): GitRelay {
  let repository = start.origin + start.pathname.replace(/\/+$/, '');
  const authorizations = basicAuthorization(start, start.password ? loginInUrl(start) : undefined);
  return async ({ path, headers, body }) => {
    const options = { byteLimit: DOWNLOAD_LIMITS.treeBytes, headers, body, authorizations };
    const send = (): Promise<Reply> => request(session, new URL(repository + path), options);
    let reply = await send();
    if (reply.status === 401 && !authorizations.has(reply.url.origin)) {
      const url = repositoryOf(reply.url);
      // A user without a password is a hint for the helper on some servers, and a token on others.
      const login =
        (await findGitLogin(session, url)) ??
        findRepositoryLogin(session.host, url.origin === start.origin ? start : url);
      for (const [origin, header] of basicAuthorization(url, login)) authorizations.set(origin, header);
      if (login) reply = await send();
    }
    requireBody(reply, 'the repository', HOW_TO_LOG_IN);
    if (!reply.headers['content-type']?.startsWith('application/x-git-upload-pack')) {
      throw new FetchFailure(`${quoted(reply.url.host)} did not answer as a git server does. Check the URL.`);
    }
    // As git does, go on where the first request was redirected to.
    if (!body) repository = repositoryOf(reply.url).href.replace(/\/$/, '');
    return reply;
  };
}

function repositoryOf({ origin, pathname }: URL): URL {
  return new URL(origin + pathname.replace(/\/(info\/refs|git-upload-pack)$/, ''));
}
