import type { Files } from '../../base/files';
import { Ownership } from '../../base/origin';
import { isReadOnly } from '../../base/paths';
import { startOfFile } from '../../base/span';
import type { HelmCache } from '../cache';
import { archivedText } from '../chart/archived-files';
import { fromYamlNode } from '../go/data';
import { Dict } from '../go/value';
import type { ValuesLayer } from '../request';
import { broken } from '../stop';
import { override } from './parse';
import { applySet } from './set';

/** The values that the user supplies, before they meet the chart's defaults. Throws `Stop` and `UsageError`. */
export function readUserValues(cache: HelmCache, files: Files, layers: readonly ValuesLayer[]): Dict {
  return layers.reduce((merged, layer) => {
    if (layer.kind === 'set') return applySet(merged, layer);
    if (layer.kind === 'file') {
      const text = files.text(layer.file) ?? archivedText(cache, files, layer.file);
      if (text === undefined) throw broken(startOfFile(layer.file), 'This values file does not exist.');
      const ownership = isReadOnly(layer.file) ? Ownership.archive : Ownership.user;
      return override(merged, cache.values(layer.file, text, ownership));
    }
    const values =
      fromYamlNode(layer.root, (node) => ({ kind: 'supplied', origin: () => layer.originOf(node) })) ?? new Dict();
    if (!(values instanceof Dict))
      throw broken(layer.originOf(layer.root), 'Values must be a mapping of names to values.');
    return override(merged, values);
  }, new Dict());
}
