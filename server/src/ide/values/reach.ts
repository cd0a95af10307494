import { groupBy } from '../../base/group';
import { quoted } from '../../base/quote';
import type { Context } from '../../deployment/context';
import { chartDocumentOf, identityOf } from '../../deployment/rendering';
import { Bool, Dict, dictOf, List, Numeric, stringList, Text, valueAt, type Value } from '../../helm/go/value';
import { renderChart, type HelmRender } from '../../helm/render';
import { isChecksum, listChangedFields, shortenFieldPath } from '../../kube/changed-fields';
import { labelOf, resourcesIn, type Resource } from '../../kube/resource';
import { toData } from '../../syntax/yaml/tree';
import type { DeployedValue } from './layers';

/** The fields and objects that change with a value, found by a render with another one. Code is between backticks. */
export function listReachedFields({ helm, files }: Context, { chart, prepared, path }: DeployedValue): string[] {
  for (const value of listProbes(valueAt(prepared.values, path))) {
    const probed = renderChart(helm, files, { ...chart.request, overrides: [{ path, value }] });
    const isSound = probed.problems.length <= chart.render.problems.length;
    const reached = isSound ? listDifferences(chart.render, probed) : [];
    if (reached.length > 0) return reached;
  }
  return [];
}

/** A chart may refuse a made-up value, so there is a second try. */
function listProbes(value: Value): Value[] {
  const probe = 'probe';
  if (value instanceof Bool) return [new Bool(!value.value)];
  if (value instanceof Numeric) return [new Numeric(value.value + 1, value.type)];
  if (value instanceof Dict) return [value.clone().set(new Text(probe), new Text(probe)), withOtherScalars(value)];
  if (value instanceof List)
    return value.items.length > 0 ? [new List([])] : [new List([dictOf({ name: probe })]), stringList([probe])];
  return value instanceof Text && value.value !== '' ? [new Text(`${value.value}1`), new Text('')] : [new Text(probe)];
}

/** Switches stay as they are, so that the same objects are rendered. */
function withOtherScalars(mapping: Dict): Dict {
  const changed = mapping.clone();
  for (const { key, value } of mapping.entries.values()) {
    if (value instanceof Dict) changed.set(key, withOtherScalars(value));
    else if ((value instanceof Text && value.value !== '') || value instanceof Numeric)
      changed.set(key, listProbes(value)[0]);
  }
  return changed;
}

function listDifferences(before: HelmRender, after: HelmRender): string[] {
  const [old = [], now = []] = [before, after].map(({ documents }) => documents.flatMap(resourcesIn));
  const [oldIds, byIdentity] = [new Set(old.map(identityOf)), new Map(now.map((each) => [identityOf(each), each]))];
  // The value may be a part of their names.
  const placeOf = ({ kind, source }: Resource): string => `${kind} ${chartDocumentOf(source)?.templatePath}`;
  const renamed = groupBy(
    now.filter((each) => !oldIds.has(identityOf(each))),
    placeOf,
  );
  const twins = old.map((each) => byIdentity.get(identityOf(each)) ?? renamed.get(placeOf(each))?.shift());
  const comingOrGoing = [...old.filter((_, index) => !twins[index]), ...now.filter((each) => !twins.includes(each))];
  const fields = old.flatMap((resource, index) => {
    const twin = twins[index];
    const isSame = !twin || twin.source.document.text === resource.source.document.text;
    const paths = isSame ? [] : listChangedFields(toData(resource.root), toData(twin.root));
    return paths.map(
      (path) => `${quoted(shortenFieldPath(path).replace(/\.probe$|\[probe\]$/, ''))} of ${quoted(labelOf(resource))}`,
    );
  });
  return [
    ...comingOrGoing.map((resource) => `whether ${quoted(labelOf(resource))} exists`),
    ...new Set(fields.sort((a, b) => Number(isChecksum(a)) - Number(isChecksum(b)))),
  ];
}
