import { createHash } from 'node:crypto';
import { version } from '../../../../package.json';
import { identityOfFinding } from '../../check/accepted';
import type { ReportData } from '../../workspace/report';
import type { Place } from '../../deployment/context';
import { ruleAsMarkdown, summaryOfRule } from '../../rules/explain/explain';
import type { Finding } from '../../check/finding';
import { RULE_CODES } from '../../base/codes';
import { counted } from '../../base/quote';
import type { Invocation } from '../invocation';
import { asJson, deploymentsAsJson } from './json';
import { summaryOf } from './summary';
import { repositoryPath, worstFirst } from './review';

/** GitHub refuses a run with more. */
const MOST_RESULTS = 25_000;
const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

/** SARIF 2.1.0. It holds no snippets, which could show a secret. */
export function reportAsSarif(invocation: Invocation, report: ReportData): string {
  const findings = worstFirst(report);
  const fingerprintOf = fingerprinter(invocation);
  const results = findings.slice(0, MOST_RESULTS).map((finding) => ({
    ruleId: finding.code,
    ruleIndex: RULE_CODES.indexOf(finding.code),
    level: LEVELS[finding.severity],
    message: messageOf(finding.message),
    locations: [locationOf(invocation, finding.at)],
    relatedLocations: finding.related.map(({ at, message }, index) => ({
      id: index + 1,
      ...locationOf(invocation, at),
      message: messageOf(message),
    })),
    partialFingerprints: { primaryLocationLineHash: fingerprintOf(finding) },
  }));
  const rules = RULE_CODES.map((code) => ({
    id: code,
    shortDescription: { text: summaryOfRule(code) },
    fullDescription: { text: summaryOfRule(code) },
    help: { text: ruleAsMarkdown(code), markdown: ruleAsMarkdown(code) },
  }));
  const leftOut = findings.length - results.length;
  const cut = `Left out the ${counted(leftOut, 'mildest finding')}, to stay within ${counted(MOST_RESULTS, 'result')}.`;
  if (leftOut > 0) invocation.terminal.warn(`mergelint: ${cut}\n`);
  const run = {
    tool: { driver: { name: 'mergelint', semanticVersion: version, rules } },
    columnKind: 'utf16CodeUnits',
    invocations: [
      {
        executionSuccessful: true,
        toolExecutionNotifications: [
          ...(leftOut > 0 ? [{ level: 'warning', message: { text: cut } }] : []),
          ...(report.deployments.some(({ gap }) => gap)
            ? [{ level: 'warning', message: messageOf(summaryOf(report)) }]
            : []),
        ],
      },
    ],
    results,
    properties: { deployments: deploymentsAsJson({ pathOf: (file) => repositoryPath(invocation, file) }, report) },
  };
  return asJson({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] });
}

/** In SARIF's plain text, brackets make links and braces make placeholders. */
function messageOf(message: string): { text: string } {
  const unlinked = message.includes('](') ? message.replace(/[[\]\\]/g, '\\$&') : message;
  return { text: unlinked.replace(/[{}]/g, '$&$&') };
}

function locationOf(invocation: Invocation, { file, range: { start, end } }: Place): object {
  const uri = repositoryPath(invocation, file).split('/').map(encodeURIComponent).join('/');
  return {
    physicalLocation: {
      artifactLocation: { uri, uriBaseId: '%SRCROOT%' },
      region: {
        startLine: start.line + 1,
        startColumn: start.character + 1,
        endLine: end.line + 1,
        endColumn: end.character + 1,
      },
    },
  };
}

/** Made of what a finding is about, not of where it stands, and numbered among its equals. */
function fingerprinter(invocation: Invocation): (finding: Finding) => string {
  const seen = new Map<string, number>();
  return (finding) => {
    const identity = { ...identityOfFinding(finding), file: repositoryPath(invocation, finding.at.file) };
    const hash = createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 16);
    seen.set(hash, (seen.get(hash) ?? 0) + 1);
    return `${hash}:${seen.get(hash)}`;
  };
}
