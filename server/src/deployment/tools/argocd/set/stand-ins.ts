import type { Problem } from '../../../../base/problem';
import type { SourceSpan } from '../../../../base/span';
import { Dict, dictOf, Text } from '../../../../helm/go/value';
import { dictIn, textIn } from '../../value-fields';
import { OpenDict, standIn, type Element } from './parameters';

interface OutsideGenerator {
  readonly needs: string;
  /** The parameters that it always gives. With none, it may give any. */
  readonly names?: string;
}

const OUTSIDE_GENERATORS: Readonly<Record<string, OutsideGenerator>> = {
  clusters: { needs: 'the clusters', names: 'name nameNormalized server project' },
  clusterDecisionResource: { needs: 'the clusters' },
  plugin: { needs: "the plugin's answer" },
  pullRequest: {
    needs: 'the pull requests',
    names:
      'number title author labels branch branch_slug target_branch target_branch_slug head_sha head_short_sha head_short_sha_7',
  },
  scmProvider: {
    needs: 'the repositories',
    names: 'organization repository repository_id url labels branch branchNormalized sha short_sha short_sha_7',
  },
};

export const OUTSIDE_KINDS = Object.keys(OUTSIDE_GENERATORS);

/** One element that stands for all those of a generator which asks a cluster or a service. */
export function standInElement(kind: string, generator: Dict, at: SourceSpan): Element {
  const { needs, names } = OUTSIDE_GENERATORS[kind]!;
  const reason =
    `Only Argo CD knows ${needs} of this \`${kind}\` generator, so stand-ins took their place. To check the real ` +
    'ones, pipe `argocd appset generate -o yaml` to `mergelint check -`.';
  const gaps: Problem[] = [{ at, kind: 'out-of-reach', need: 'generator', reason }];
  if (names === undefined || textIn(generator, 'flatList') === 'true') {
    return { parameters: new OpenDict(kind), gaps, files: [] };
  }
  const parameters = dictOf(
    Object.fromEntries(names.split(' ').map((name) => [name, standIn(`${kind}.${name}`, 'set')])),
  );
  if (kind === 'clusters') {
    // Every cluster that is chosen has the labels that it is chosen by.
    const labels = new OpenDict('clusters.metadata.labels', dictIn(generator, 'selector', 'matchLabels'));
    parameters.set(
      new Text('metadata'),
      dictOf({ labels, annotations: new OpenDict('clusters.metadata.annotations') }),
    );
  }
  return { parameters, gaps, files: [] };
}
