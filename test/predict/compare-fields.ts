import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { resourcesIn } from '../../server/src/kube/resource';
import { findStrayFields, pathOf } from '../../server/src/kube/schema/stray-fields';
import { loadFieldTable } from '../../server/src/kube/schema/tables';
import { writtenAt } from '../../server/src/base/origin';
import { parseDocument } from '../../server/src/syntax/yaml/parse';
import { createNamespace, run } from '../support/cluster';
import { seededRandom, type Random } from './random';
import { randomChange } from './random-changes';

/**
 * Misplaces or misspells one field in each of `count` random objects. Whatever `unknown-field` reports, the server must
 * refuse by that very path. It may leave alone what the server refuses, since that may be a newer field.
 */
export function compareFields(seed: number, count: number) {
  const random = seededRandom(seed);
  const objects = Array.from({ length: count }, (_, index) => drawSpoiled(random, `f${index}x`));
  const outcomes = { 'reported and refused': 0, 'refused only': 0, 'not refused for a field': 0 };
  const namespace = createNamespace();
  const mismatches = [];
  for (const { object, unknown } of findUnknownOnServer(namespace, objects)) {
    const [resource] = resourcesIn({ document: parseDocument(JSON.stringify(object)), originOf: writtenAt('', 0, 0) });
    const reported = findStrayFields(loadFieldTable(), resource).map(({ owner, pair }) =>
      [pathOf(owner), pair.name].filter(Boolean).join('.'),
    );
    if (reported.some((path) => !unknown.includes(path))) mismatches.push({ reported, unknown, object });
    else if (reported.length > 0) outcomes['reported and refused']++;
    else outcomes[unknown.length > 0 ? 'refused only' : 'not refused for a field']++;
  }
  return { outcomes, kinds: {}, mismatches };
}

/** kubectl's errors do not name the object, so each has a file of its own. */
function findUnknownOnServer(namespace: string, objects) {
  const folder = mkdtempSync(join(tmpdir(), 'fields-'));
  for (const [index, object] of objects.entries()) writeFileSync(join(folder, `${index}.json`), JSON.stringify(object));
  const { stderr } = run('kubectl', ['create', '--dry-run=server', '-n', namespace, '-f', folder]);
  rmSync(folder, { recursive: true });
  const lines = stderr.split('\n');
  return objects.map((object, index) => {
    const line = lines.find((each) => each.includes(`/${index}.json"`)) ?? '';
    return { object, unknown: Array.from(line.matchAll(/unknown field "([^"]+)"/g), ([, path]) => path) };
  });
}

const isMapping = (data) => typeof data === 'object' && data !== null && !Array.isArray(data);

/** Each field below the top of the object, with the mapping that holds it and the one that holds that. */
function listFields(outer) {
  return Object.values(outer)
    .flat()
    .filter(isMapping)
    .flatMap((holder) => [...Object.keys(holder).map((name) => ({ outer, holder, name })), ...listFields(holder)]);
}

function drawSpoiled(random: Random, objectName: string) {
  const { after: object } = randomChange(random, objectName, { twins: false });
  const fields = listFields(object).filter(({ holder, name }) => holder !== object.metadata || name !== 'name');
  if (object.kind === 'Widget' || fields.length === 0) return drawSpoiled(random, objectName);
  const { outer, holder, name } = random.pick(...fields);
  const value = holder[name];
  delete holder[name];
  const at = random.below(name.length);
  const spelling = random.pick(`${name}s`, name.toLowerCase(), name.slice(0, at) + name.slice(at + 1));
  const [inner = holder] = Object.values(holder).flat().filter(isMapping);
  const [target, key] = random.pick([outer, name], [inner, name], [holder, spelling]);
  if (key in target || (target === holder && key === name)) return drawSpoiled(random, objectName);
  target[key] = value;
  return object;
}
