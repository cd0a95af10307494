import { UsageError } from '../../base/problem';
import { counted, quoted } from '../../base/quote';
import type { DeployMethod } from '../../kube/deploy';
import { auditCluster } from '../audit/audit';
import { toReport } from '../audit/report';
import { connect } from '../connect';
import { auditAsJson, auditAsText } from '../formats/audit';
import { reportToGitHub } from '../formats/github';
import { reportAsJunit } from '../formats/junit';
import { reportAsSarif } from '../formats/sarif';
import type { Invocation } from '../invocation';
import { withSteps } from '../progress';
import { statusOf, type Status, type Threshold } from '../status';

interface AuditFlags extends Threshold {
  readonly context?: string;
  readonly namespace?: readonly string[];
  readonly deploy: DeployMethod;
  readonly format: 'text' | 'json' | 'sarif' | 'github' | 'junit';
}

export async function audit(invocation: Invocation, flags: AuditFlags): Promise<Status> {
  const { terminal, host } = invocation;
  const { context, namespace: namespaces, format } = flags;
  const bad = namespaces?.find((name) => !/^[a-z\d]([a-z\d-]*[a-z\d])?$/.test(name));
  if (bad !== undefined)
    throw new UsageError(`${quoted(bad)} is not the name of a namespace. Give --namespace once for each.`);
  const result = await withSteps(terminal, async (show) => {
    const onPage = (plural: string, count: number): void => show?.(`Read ${counted(count, 'object')}: ${plural}`);
    // The other formats are read by programs.
    const say = format === 'text' ? (line: string) => terminal.print(`${line}\n`) : terminal.warn;
    const cluster = await connect(invocation, { context, onPage }, say);
    return auditCluster(cluster, { namespaces, method: flags.deploy, onProgress: show });
  });
  const report = toReport(host.workingFolder, result);
  const formats = {
    text: () => auditAsText(invocation, result),
    json: () => auditAsJson(invocation, result, report),
    sarif: () => reportAsSarif(invocation, report),
    github: () => reportToGitHub(invocation, report),
    junit: () => reportAsJunit(invocation, report, flags),
  };
  terminal.print(await formats[format]());
  return statusOf(report, flags);
}
