import { groupBy } from '../base/group';
import { acceptedFilesFor, acceptedId, readAccepted, type Identity } from '../settings/accepted';
import type { Context } from '../deployment/context';
import type { Finding } from './finding';

export function identityOfFinding({ at: { file }, code, resource, list, key }: Finding): Identity {
  return { file, code, resource, list: list?.replace(/\[\d+\]/g, '[]'), key };
}

function isAcceptable({ problem }: Finding): boolean {
  return problem?.kind !== 'broken';
}

/** For each identity, the offsets at which some findings have it, in order. */
export function placesById(findings: readonly Finding[]): Map<string, { identity: Identity; starts: number[] }> {
  const groups = groupBy(findings.filter(isAcceptable), (finding) => acceptedId(identityOfFinding(finding)));
  return new Map(
    [...groups].map(([id, group]) => {
      const starts = [...new Set(group.map(({ at }) => at.start))].sort((a, b) => a - b);
      return [id, { identity: identityOfFinding(group[0]), starts }];
    }),
  );
}

/** Hides the accepted findings of one check. Where there are more of a kind than were accepted, the last are new. */
export function hideAccepted<Found extends Finding>(context: Context, findings: Found[]): Found[] {
  const { accepted, files } = context;
  if (accepted === false) return findings;
  const recordsByFile = new Map(
    [...new Set(findings.map(({ at }) => at.file))].map((file) => [
      file,
      (accepted === undefined ? acceptedFilesFor(context, file) : [accepted]).map((name) => readAccepted(files, name)),
    ]),
  );
  if ([...recordsByFile.values()].every((records) => records.length === 0)) return findings;
  const lastAccepted = new Map<string, number>();
  for (const [id, { identity, starts }] of placesById(findings)) {
    const counts = (recordsByFile.get(identity.file) ?? []).map((entries) => entries.get(id)?.count ?? 0);
    lastAccepted.set(id, starts.slice(0, Math.max(0, ...counts)).at(-1) ?? -1);
  }
  return findings.map((finding) =>
    isAcceptable(finding) && finding.at.start <= (lastAccepted.get(acceptedId(identityOfFinding(finding))) ?? -1)
      ? { ...finding, isHidden: true, isAccepted: true }
      : finding,
  );
}
