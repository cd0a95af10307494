import { groupBy } from '../../base/group';
import { counted, printable } from '../../base/quote';
import { describeSource } from '../../remote/source';
import type { ListedDeployment, Report } from '../../workspace/report';
import type { Invocation } from '../invocation';
import { describeGaps } from './summary';
import { styled } from './text';

const COLOR_OF = { checked: 'green', partial: 'yellow', 'not-checked': 'red' } as const;

/** Each deployment below the one that declares it. One that is not checked says what to do. */
export function deploymentsAsTree({ terminal: { colors }, pathOf }: Invocation, { deployments }: Report): string {
  if (deployments.length === 0)
    return 'Found no deployments. Plain manifests are not listed; `mergelint check` reads them.\n';
  const ids = new Set(deployments.map(({ id }) => id));
  const children = groupBy(deployments, ({ parent }) => (parent !== undefined && ids.has(parent) ? parent : undefined));
  const placeOf = ({ file, range }: ListedDeployment['at']): string =>
    `${printable(pathOf(file))}:${range.start.line + 1}`;
  const lines: string[] = [];
  const print = (deployment: ListedDeployment, lead: string, indent: string): void => {
    const { id, name, variant, tool, at, state, gap, isAccepted, sources } = deployment;
    const own = children.get(id) ?? [];
    const label = colors[COLOR_OF[state]](state) + (isAccepted ? ', accepted' : '');
    const title = colors.bold(printable(name)) + (variant === undefined ? '' : ` (${printable(variant)})`);
    lines.push(`${lead}${title}  ${tool}  ${colors.dim(placeOf(at))}  ${label}`);
    const below = `${indent}${own.length > 0 ? '│' : ' '}   `;
    for (const { source, version } of sources) {
      if (version !== undefined) lines.push(below + colors.dim(printable(describeSource(source, version))));
    }
    if (gap) {
      const where = gap.at.file === at.file ? '' : `${placeOf(gap.at)}: `;
      lines.push(`${below}${where}${styled(colors, gap.reason)}`);
    }
    for (const child of own) {
      const isLast = child === own.at(-1);
      print(child, `${indent}${isLast ? '└─ ' : '├─ '}`, `${indent}${isLast ? '   ' : '│  '}`);
    }
  };
  for (const root of children.get(undefined) ?? []) print(root, '', '');
  const checked = deployments.filter(({ state }) => state === 'checked').length;
  const summary = [`Checked ${checked} of ${counted(deployments.length, 'deployment')}.`, ...describeGaps(deployments)];
  return `${lines.join('\n')}\n\n${colors.bold(summary.join(' '))}\n`;
}
