import { fieldOf, itemsAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import { globForPlaceholders } from '../synced-folder';

/**
 * For a source with a placeholder: globs for the files that it gives to a chart, and for what its patches may reach.
 * The rest is the same as for a folder that nothing declares.
 */
export function listPossibleInputs(source: YamlNode): string[] {
  const path = stringAt(source, 'path') ?? '.';
  const files = [
    ...itemsAt(source, 'helm', 'valueFiles').flatMap((item) => stringAt(item) ?? []),
    ...itemsAt(source, 'helm', 'fileParameters').flatMap((item) => stringAt(item, 'path') ?? []),
  ];
  const paths = files.map((file) => {
    const written = file.replace(/^\$(?!ARGOCD_)[\w-]+\//, '/').replace(/\$\w+|\*+|\[.*?\]/g, '${}');
    // A placeholder at the start may stand for a `/` too.
    return /^(\/|\$\{|\{\{)/.test(written) ? written : `${path}/${written}`;
  });
  const isPatched = ['patches', 'components'].some((name) => fieldOf(source, 'kustomize', name));
  return [...paths, ...(isPatched ? [path] : [])].map(globForPlaceholders);
}
