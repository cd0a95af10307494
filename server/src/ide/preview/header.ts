import { relative } from 'pathe';
import { isReadOnly } from '../../base/paths';
import type { Problem } from '../../base/problem';
import { printable, shellWord } from '../../base/quote';
import { placeOf, type Context } from '../../deployment/context';
import type { Deployment } from '../../deployment/deployment';
import type { RenderedChart, Rendering } from '../../deployment/rendering';
import { checkValuesSchema } from '../../helm/render';

/** The comments above a render: the command that prints it, and what is wrong with it. */
export function describeRender(
  context: Context,
  deployment: Deployment,
  renderings: readonly Rendering[],
  problems: readonly Problem[],
  set: readonly string[],
): string {
  const local = (path: string): string => relative(context.workingFolder, path) || '.';
  const chart = renderings.flatMap(({ from }) => (from.kind === 'chart' ? from : []))[0];
  const locate = ({ at, reason }: Problem): string =>
    `${local(at.file)}:${placeOf(context, at).range.start.line + 1}: ${reason}`;
  const helm =
    chart && deployment.tool === 'helm' && !isReadOnly(`${chart.request.chart}/`)
      ? listHelmArguments(chart, local)
      : undefined;
  // With a value that is missing or made up, Helm may well take the real ones.
  const refusal =
    chart && problems.length === 0 ? checkValuesSchema(context.helm, context.files, chart.request) : undefined;
  const notes = [
    (helm ?? ['mergelint', 'render', '--deployment', deployment.id]).map(shellWord).join(' '),
    ...(!helm && set.length > 0
      ? [`With ${set.map((argument) => `--set ${shellWord(argument)}`).join(' ')} on top.`]
      : []),
    ...(refusal ? [`Helm refuses these values, unless it is told to skip the schema. ${locate(refusal)}`] : []),
    ...problems.map(locate),
  ];
  return notes.map((note) => `# ${printable(note)}\n`).join('');
}

function listHelmArguments({ request, when }: RenderedChart['from'], local: (path: string) => string): string[] {
  const { chart, release, namespace, kubeVersion, apiVersions = [] } = request;
  const flag = (name: string, values: readonly string[] | string = []): string[] =>
    [values].flat().flatMap((value) => [name, value]);
  return [
    ...['helm', 'template', release ?? [], local(chart)].flat(),
    ...flag('-f', when.valuesFiles.map(local)),
    ...flag('--set', when.set),
    ...flag('--namespace', namespace),
    ...flag('--kube-version', kubeVersion),
    ...flag('--api-versions', apiVersions),
  ];
}
