import { dataAt, isMap, mapAt, newMap, type Data, type DataMap } from '../kube/data';
import type { KindSchema } from '../kube/shape';
import type { DeployCommand } from './deploy';
import { isSame, visit } from './entries';
import { findDeployer } from './live';
import { collectFields, filterFields, parseFieldSet } from './server-side/fields';
import { removeDefaults } from './server/defaults';
import { normalise } from './server/normalise';

/** With no annotation, the manifest is taken to be what its deployer owns, less the server's own additions. */
export function recoverManifest(schema: KindSchema, object: DataMap, live: DataMap, first: DeployCommand): DataMap {
  const deployer = findDeployer(live);
  // Nothing says that kubectl did not apply it, so nothing is blamed on the missing annotation.
  if (!deployer && first.tool === 'kubectl' && first.method === 'client-side') return newMap();
  const owned = deployer && parseFieldSet(deployer.tree);
  const ownable = collectFields(object, schema.shape);
  // A mapping was in the manifest even if an edit has since taken over all that it holds, such as a probe's command.
  const kept = filterFields(object, schema.shape, (id) => !owned || owned.has(id) || !ownable.has(id), newMap());
  const manifest = withoutDefaults(kept, schema);
  visit(manifest, schema.shape, (data, shape) => {
    if (isMap(data) && shape.type === 'ServicePort' && !owned) delete data.nodePort;
  });
  return manifest;
}

/** A live object does not show which defaults were spelled out. What `next` leaves unchanged is spelled as it is there. */
export function withSpellingOf(next: DataMap, recovered: DataMap, schema: KindSchema): DataMap {
  const respell = (old: Data, bare: Data | undefined, written: Data | undefined): Data => {
    if (written !== undefined && isSame(old, bare)) return written;
    if (Array.isArray(old) && Array.isArray(bare) && Array.isArray(written)) {
      const isAligned = old.length === bare.length && bare.length === written.length;
      return isAligned ? old.map((entry, index) => respell(entry, bare[index], written[index])) : old;
    }
    if (!isMap(old)) return old;
    const fields = newMap();
    for (const [name, value] of Object.entries(old))
      fields[name] = respell(value, dataAt(bare, name), dataAt(written, name));
    return fields;
  };
  return mapAt(respell(recovered, withoutDefaults(next, schema), next));
}

function withoutDefaults(object: DataMap, schema: KindSchema): DataMap {
  const copy = normalise(object, schema);
  visit(copy, schema.shape, (data, shape) => {
    if (isMap(data)) removeDefaults(data, shape, schema.isCustom);
  });
  return copy;
}
