import { join } from 'pathe';
import type { Host } from '../../base/host';
import { quoted } from '../../base/quote';
import { recordPath } from '../cache';
import type { RemoteSource } from '../source';
import { downloadChart, downloadFile } from './chart-repository';
import { errorCode, FetchFailure } from './failure';
import { downloadRevision } from './git';
import { applyMirrors, type NetworkPolicy } from './policy';
import { downloadArtifact } from './registry';
import type { Download, Session } from './session';

/** Brings a source into the cache. It rejects only when aborted. */
export type Downloader = (source: RemoteSource) => Promise<Download | { readonly failure: string }>;

export async function createDownloader(host: Host, policy: NetworkPolicy, signal: AbortSignal): Promise<Downloader> {
  const network = await host.openNetwork();
  const session: Session = { host, network, policy, signal, indexes: new Map(), registryLogins: new Map() };
  return async (source) => {
    try {
      const found = await download(session, source);
      const { version, path, exact } = found;
      // The content is in place by now, so a record never names what is not there.
      for (const record of new Set([exact ?? source, source].map(recordPath))) {
        await network.storeText(join(host.cacheFolder, record), JSON.stringify({ version, path }));
        host.forget(join(host.cacheFolder, record));
      }
      return found;
    } catch (error) {
      signal.throwIfAborted();
      return { failure: describeFailure(error, host.cacheFolder) };
    }
  };
}

function download(session: Session, source: RemoteSource): Promise<Download> {
  // The cache would take all before the `@` for a login, and keep one host's answer under the name of another.
  if (/^[^/]*\/\/[^/]*[?#\\][^/]*@/.test(source.url)) {
    throw new FetchFailure('Its URL has `?`, `#` or a backslash before the `@`. Write that with a percent sign.');
  }
  const address = applyMirrors(session.policy, source.url);
  switch (source.kind) {
    case 'helm-repository':
      return downloadChart(session, source, address);
    case 'oci':
      return downloadArtifact(session, source, address);
    case 'git':
      return downloadRevision(session, source, address);
    case 'file':
      return downloadFile(session, source, address);
  }
}

/** The message of any other error is not shown, since it may hold a URL with its login. */
function describeFailure(error: unknown, cacheFolder: string): string {
  if (error instanceof FetchFailure) return error.message;
  const code = errorCode(error);
  return error instanceof Error && 'syscall' in error
    ? `It could not be stored in ${quoted(cacheFolder)} (${code}). Check that folder, or set MERGELINT_CACHE to another.`
    : `The download ended in an unexpected error (${code ?? (error as Error).name}). Please report it.`;
}
