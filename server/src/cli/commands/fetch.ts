import { counted, printable } from '../../base/quote';
import { describeSource } from '../../remote/source';
import type { Download, DownloadListener, DownloadReport } from '../../workspace/downloads';
import { styled } from '../formats/text';
import { selectionOf, type Invocation } from '../invocation';
import { createStatusLine, withProgress } from '../progress';
import type { FetchRequest } from '../service';
import { Status } from '../status';

/** The flags that say where `fetch` may go. */
export interface NetworkFlags {
  readonly allowHost?: readonly string[];
  readonly onlyAllowedHosts?: boolean;
  readonly mirror?: readonly string[];
}

export async function fetch(
  invocation: Invocation,
  paths: string[],
  flags: NetworkFlags & { readonly since?: string },
): Promise<Status> {
  const { terminal, service } = invocation;
  const selection = await selectionOf(terminal, paths, { since: flags.since });
  const request = await requestFetch(invocation, flags, terminal.print);
  const report = await withProgress(terminal, 'Reading', (onProgress) => service.fetch(selection, request, onProgress));
  terminal.print(`${terminal.colors.bold(summariseDownloads(report))}\n`);
  return report.downloads.some(isFailed) ? Status.trouble : Status.clean;
}

/** `print` is given a line for each download. A failure goes to standard error. Throws `UsageError`. */
export async function requestFetch(
  { terminal }: Invocation,
  { allowHost = [], onlyAllowedHosts = false, mirror = [] }: NetworkFlags,
  print: (text: string) => void,
): Promise<FetchRequest> {
  const { readNetworkPolicy } = await import('../../remote/fetch/policy');
  const policy = readNetworkPolicy({ allowHosts: allowHost, onlyAllowedHosts, mirrors: mirror }, terminal.environment);
  const status = createStatusLine(terminal);
  const listener: DownloadListener = {
    started: (source, done, total) => status.show(`Downloading ${done + 1} of ${total}: ${describeSource(source)}`),
    finished(download) {
      const { source } = download;
      status.clear();
      if (isFailed(download)) {
        terminal.warn(
          `mergelint: ${printable(describeSource(source))}: ${styled(terminal.colors, download.failure)}\n`,
        );
      } else if (download.isNew) print(`Downloaded ${printable(describeSource(source, download.version))}\n`);
    },
  };
  return { policy, listener };
}

export function isFailed(download: Download): download is Extract<Download, { failure: string }> {
  return 'failure' in download;
}

function summariseDownloads({ downloads, cached }: DownloadReport): string {
  if (downloads.length + cached === 0) return 'Nothing here needs a remote source.';
  const failed = downloads.filter(isFailed).length;
  const fresh = downloads.filter((download) => !isFailed(download) && download.isNew).length;
  const present = downloads.length + cached - failed - fresh;
  return [
    `Downloaded ${fresh} of ${counted(downloads.length + cached, 'source')}.`,
    ...(present > 0 ? [`${present} ${present === 1 ? 'was' : 'were'} here already.`] : []),
    ...(failed > 0 ? [`${failed} failed.`] : []),
  ].join(' ');
}
