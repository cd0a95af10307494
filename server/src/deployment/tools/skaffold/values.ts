import { resolve } from 'pathe';
import { readableText, resolvesInside } from '../../../base/files';
import type { Origin } from '../../../base/origin';
import { unknownValue } from '../../../base/unknown';
import { fieldOf, pairsAt, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { ownedByUser } from '../../values';
import { fileValues, joinValues, mappingValues, notApplied, type ReleaseValues } from '../release-values';
import { isTemplated, listItems, TEMPLATED_PATH, type Pipeline } from './pipeline';

export interface SkaffoldValues extends ReleaseValues {
  readonly unknowns: readonly string[];
}

/** The weakest first, as Helm ranks the flags that they become. */
export function readValues(context: Context, pipeline: Pipeline, release: YamlNode): SkaffoldValues {
  const settings = (field: string): Setting[] => listSettings(fieldOf(release, field));
  const computed = [
    ...[...settings('artifactOverrides'), ...settings('values')].flatMap((each) => setImage(pipeline, release, each)),
    ...settings('setValueTemplates').map((each) => setTemplate(pipeline, each)),
  ];
  const values = joinValues([
    ...listItems(release, ['valuesFiles', 'valuesFilePath']).map((node) =>
      readValuesFile(context, pipeline, release, node),
    ),
    mappingValues(pipeline.source, fieldOf(release, 'overrides')),
    ...settings('setValues').map((each) => setLiteral(pipeline, each)),
    ...computed,
    ...settings('setFiles').map((each) => setFile(context, pipeline, each)),
  ]);
  return { ...values, unknowns: [...new Set(computed.flatMap(({ unknowns }) => unknowns))] };
}

function readValuesFile(context: Context, pipeline: Pipeline, release: YamlNode, node: YamlNode): ReleaseValues {
  const path = stringAt(node) ?? '';
  if (isTemplated(path)) return notApplied(pipeline, node, TEMPLATED_PATH);
  const file = resolve(pipeline.folder, path);
  const values = fileValues(context, pipeline, { node, file, root: context.root, isOptional: false });
  const mayBeEncrypted = scalarAt(release, 'useHelmSecrets') === true && values.layers.length > 0;
  if (!mayBeEncrypted || !/^sops:/m.test(readableText(context.files, file) ?? '')) return values;
  const reason =
    'These values are encrypted, so they were not applied. If they hold no list entries, silence this line.';
  return notApplied(pipeline, node, reason);
}

/** A key in the syntax of `--set`, with its value. */
interface Setting {
  readonly path: string;
  readonly node: YamlNode;
}

/** Nested keys are joined by dots, and all are sorted. */
function listSettings(mapping: YamlNode | undefined, prefix = ''): Setting[] {
  return pairsAt(mapping)
    .flatMap(({ name, value }) =>
      value.kind === 'mapping' ? listSettings(value, `${prefix}${name}.`) : { path: prefix + name, node: value },
    )
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** skaffold escapes nothing, so a comma or a brace means what it does to `--set`. */
function set(path: string, text: string, origin: Origin, isString = false): ReleaseValues {
  return {
    layers: [{ kind: 'set', argument: `${path}=${text}`, isString, origin: ownedByUser(origin) }],
    problems: [],
  };
}

function setLiteral(pipeline: Pipeline, { path, node }: Setting): ReleaseValues {
  const { source } = pipeline;
  if (node.kind !== 'scalar') {
    return notApplied(
      pipeline,
      node,
      'This list was not applied: it cannot be given to `--set`. Move it to `overrides`.',
    );
  }
  // To skaffold, `yes` and `on` are text.
  const { start, end } = node.aliasOf ?? node;
  const text = typeof node.value === 'boolean' ? source.document.text.slice(start, end) : String(node.value ?? '');
  return set(path, text, source.originOf(node));
}

const VARIABLE = /\{\{\s*\.(\w+)\s*\}\}/g;
/** What skaffold says of the images that it builds. No list entry is known by one, so they leave no gap. */
const IMAGE_VARIABLE = /^(IMAGE_(NAME|REPO|TAG|DIGEST|DOMAIN|FULLY_QUALIFIED)|DIGEST(?=$|\d|_))/;

function setTemplate(pipeline: Pipeline, setting: Setting): SkaffoldValues {
  const { path, node } = setting;
  const template = stringAt(node) ?? '';
  const gap = (what: string): ReleaseValues =>
    notApplied(
      pipeline,
      node,
      `mergelint reads no environment variables, so ${what}. If it names no list entry, silence this line.`,
    );
  if (isTemplated(path)) return { ...gap('this value was not set'), unknowns: [] };
  if (!isTemplated(template)) return { ...setLiteral(pipeline, setting), unknowns: [] };
  const isPlain = !isTemplated(template.replace(VARIABLE, ''));
  const names = isPlain
    ? Array.from(template.matchAll(VARIABLE), ([, name = '']) => name)
    : [path.replace(/\W+/g, '_')];
  const unknowns = names.map(unknownValue);
  const text = isPlain ? template.replace(VARIABLE, (_, name: string) => unknownValue(name)) : unknowns.join();
  const isImage = isPlain && names.every((name) => IMAGE_VARIABLE.test(name));
  const { layers } = set(path, text, { ...pipeline.source.originOf(node), precision: 'approximate' });
  return { layers, problems: isImage ? [] : gap('a stand-in took the place of this value').problems, unknowns };
}

/** Before `skaffold/v3`, a release named the keys that get the built images. */
function setImage({ source }: Pipeline, release: YamlNode, { path, node }: Setting): SkaffoldValues[] {
  const hasParts = fieldOf(release, 'imageStrategy', 'helm') !== undefined;
  return (hasParts ? [`${path}.repository`, `${path}.tag`] : [path]).map((key) => {
    const image = unknownValue(`IMAGE_${key.replace(/\W+/g, '_')}`);
    return { ...set(key, image, { ...source.originOf(node), precision: 'approximate' }), unknowns: [image] };
  });
}

function setFile({ files, root }: Context, pipeline: Pipeline, { path, node }: Setting): ReleaseValues {
  const file = resolve(pipeline.folder, stringAt(node) ?? '');
  const isHere = files.kind(file) === 'file' && resolvesInside(files, root, file);
  const text = isHere ? readableText(files, file) : undefined;
  if (text === undefined) {
    return notApplied(
      pipeline,
      node,
      'This file is not in this repository or cannot be read, so its value was not set. Correct its path.',
    );
  }
  const origin = { ...pipeline.source.originOf(node), file, start: 0, end: 0, precision: 'unknown' as const };
  return set(path, text.replace(/[\\,{]/g, '\\$&'), origin, true);
}
