import { dirname, isAbsolute, join, relative, resolve } from 'pathe';
import { asCode } from '../../../base/quote';
import { describeSource } from '../../../remote/source';
import { settingsFilesAbove } from '../../../settings/file';
import { SETTINGS_FILE } from '../../../settings/schema';
import type { Context } from '../../context';
import type { Declaration } from '../../deployment';
import type { Adapter } from '../adapter';
import { shortChartName } from '../remote-chart';
import { listStacks, type PlacedStack } from '../helm/stacks';
import { readHelmReleases, RESOURCE_TYPE, type HelmRelease } from './releases';

export const terraform: Adapter = { findRoots, markers: [RESOURCE_TYPE] };

/** Only Terraform can work out a release's values. So each is listed as not checked, until a stack stands for it. */
function findRoots(context: Context): Declaration[] {
  const { inventory } = context;
  const releases = inventory
    .listFiles(context)
    .filter((file) => /\.tf(\.json)?$/.test(file) && !/\/\.(terraform|terragrunt-cache)\//.test(file))
    .flatMap((file) => (inventory.hasMarker(context, file, RESOURCE_TYPE) ? readHelmReleases(context, file) : []));
  const stacks = releases.length > 0 ? listStacks(context).filter(({ stack }) => stack.each === undefined) : [];
  return releases
    .filter((release) => !stacks.some((stack) => standsFor(stack, release)))
    .map((release) => ({
      name: release.name ?? release.label,
      localId: `${RESOURCE_TYPE}.${release.label}`,
      tool: 'terraform',
      declaredAt: release.at,
      source: { kind: 'chart', chart: undefined, namedAt: release.at, values: [], release: {} },
      transforms: [],
      deploy: { tool: 'helm' },
      basis: 'declared',
      problems: [{ at: release.at, kind: 'out-of-reach', need: 'stack', reason: suggestStack(context, release) }],
    }));
}

/** It agrees with all that the resource says in literal text, and has enough in common with it to mean no other. */
function standsFor({ stack, folder }: PlacedStack, release: HelmRelease): boolean {
  const { name, label, namespace, chart, version, valuesFiles } = release;
  const files = (stack.values ?? []).map((path) => resolve(folder, path));
  const isSameChart =
    chart && isAbsolute(chart)
      ? resolve(folder, stack.chart) === chart
      : !chart || shortChartName(stack.chart) === shortChartName(chart);
  const isIdentified = stack.release === (name ?? label) || (Boolean(chart) && (!name || stack.release === undefined));
  const differ = (a?: string | null, b?: string): boolean => Boolean(a && b && a !== b);
  return (
    isSameChart &&
    isIdentified &&
    !differ(namespace, stack.namespace) &&
    !differ(version, stack.version) &&
    valuesFiles.every((file) => files.includes(file))
  );
}

function suggestStack({ files, root }: Context, release: HelmRelease): string {
  const { at, name, label, namespace, chart, repository, version, valuesFiles, hasOtherValues } = release;
  const settings = settingsFilesAbove(files, at.file)[0] ?? join(root, SETTINGS_FILE);
  const print = (text: string): string => {
    const local = isAbsolute(text) ? relative(dirname(settings), text) || '.' : text;
    const shown = local.includes('://') ? describeSource({ kind: 'file', url: local }) : local;
    return /^[\w./][\w./:+@-]*$/.test(shown) ? shown : JSON.stringify(shown);
  };
  const stated = Object.entries({ chart, repository, version, release: name ?? label, namespace });
  const fields = [
    ...stated.flatMap(([field, text]) => {
      // A release does without a namespace, but not without its chart.
      if (text === null && field !== 'namespace') return `${field}: ${field.toUpperCase()}`;
      return text ? `${field}: ${print(text)}` : [];
    }),
    ...(valuesFiles.length > 0 ? [`values: [${valuesFiles.map(print).join(', ')}]`] : []),
  ];
  return [
    `Terraform is not run. To have this release checked, add ${asCode(`{ ${fields.join(', ')} }`)} to \`stacks\` in ` +
      `${asCode(relative(root, settings))}.`,
    ...([chart, repository, version].includes(null) ? ['Fill in the words in capitals.'] : []),
    ...(hasOtherValues ? ['Give it the values that Terraform sets or computes too, under `values` or `set`.'] : []),
  ].join(' ');
}
