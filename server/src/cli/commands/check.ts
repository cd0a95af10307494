import type { DownloadReport } from '../../workspace/downloads';
import type { Report } from '../../workspace/report';
import type { Acceptance } from '../../workspace/write-accepted';
import { UsageError } from '../../base/problem';
import { printable } from '../../base/quote';
import { connectIfAsked, type ClusterFlags } from '../connect';
import { reportToGitHub } from '../formats/github';
import { reportAsJson } from '../formats/json';
import { reportAsJunit } from '../formats/junit';
import { reportAsSarif } from '../formats/sarif';
import { reportAsText } from '../formats/text';
import { selectionOf, type Invocation, type SelectionFlags } from '../invocation';
import { withProgress } from '../progress';
import type { Selection } from '../selection';
import { Status, statusOf, type Threshold } from '../status';
import { isFailed, requestFetch, type NetworkFlags } from './fetch';

type Format = (invocation: Invocation, report: Report, threshold: Threshold) => string | Promise<string>;

const FORMATS = {
  text: reportAsText,
  json: reportAsJson,
  sarif: reportAsSarif,
  github: reportToGitHub,
  junit: reportAsJunit,
} satisfies Record<string, Format>;

interface CheckFlags extends SelectionFlags, ClusterFlags, NetworkFlags, Threshold {
  readonly fetch?: boolean;
  readonly cache: boolean;
  readonly format: keyof typeof FORMATS;
  readonly writeAccepted?: string;
  readonly shard?: Selection['shard'];
}

export async function check(invocation: Invocation, paths: string[], flags: CheckFlags): Promise<Status> {
  const { terminal, service } = invocation;
  const { writeAccepted } = flags;
  const named = await selectionOf(terminal, paths, { ...flags, accepted: writeAccepted ?? flags.accepted });
  if (!flags.fetch && (flags.allowHost ?? flags.mirror ?? flags.onlyAllowedHosts)) {
    throw new UsageError('--allow-host, --only-allowed-hosts and --mirror need --fetch, since check alone is offline.');
  }
  const selection = {
    ...named,
    shard: flags.shard,
    usesCache: flags.cache && writeAccepted === undefined,
    cluster: await connectIfAsked(invocation, flags),
  };
  const fetched = flags.fetch ? await fetchAndCheck(invocation, selection, flags) : undefined;
  if (writeAccepted !== undefined) {
    const acceptance = await withProgress(terminal, 'Recording', (onProgress) =>
      service.accept(selection, writeAccepted, onProgress),
    );
    // The other formats are read by programs.
    (flags.format === 'text' ? terminal.print : terminal.warn)(acceptanceAsText(invocation, acceptance));
  }
  const report =
    (writeAccepted === undefined ? fetched : undefined) ??
    (await withProgress(terminal, 'Checking', (onProgress) => service.check(selection, onProgress)));
  if (selection.cluster) terminal.warn(`${selection.cluster.describeSought()}\n`);
  const format: Format = FORMATS[flags.format];
  terminal.print(await format(invocation, report, flags));
  const hasFailed = fetched?.downloads.some((download) => isFailed(download) && !download.isOptional);
  return hasFailed ? Status.trouble : statusOf(report, flags);
}

async function fetchAndCheck(
  invocation: Invocation,
  selection: Selection,
  flags: CheckFlags,
): Promise<Report & DownloadReport> {
  const { terminal, service } = invocation;
  // Standard output is the report's.
  const request = await requestFetch(invocation, flags, terminal.warn);
  // The file to write need not exist yet.
  const checked = flags.writeAccepted === undefined ? selection : { ...selection, accepted: false as const };
  return withProgress(terminal, 'Checking', (onProgress) => service.fetchAndCheck(checked, request, onProgress));
}

function acceptanceAsText({ pathOf }: Invocation, { file, namedIn, notNamedIn }: Acceptance): string {
  return [
    `Wrote today's findings to ${pathOf(file)}.`,
    ...namedIn.map((settings) => `Named it as \`accepted\` in ${pathOf(settings)}, so only new findings fail.`),
    ...notNamedIn.map(
      (settings) =>
        `${pathOf(settings)} names another file as \`accepted\`, or cannot be written. Name this one there, ` +
        'or pass it with --accepted.',
    ),
  ]
    .map((line) => `${printable(line)}\n`)
    .join('');
}
