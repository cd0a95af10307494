import { splitDocuments } from '../../syntax/yaml/split';
import { spendOnYaml } from '../go/budget';
import type { YamlNode } from '../../syntax/yaml/tree';
import { fromData, fromYamlNode, parsedFrom } from '../go/data';
import { Failure } from '../go/failure';
import { toJson } from '../go/json';
import { toToml } from '../go/toml';
import { Dict, dictOf, List, Text, typeOf, type Value } from '../go/value';
import { toYaml, tryToYaml } from '../go/yaml';
import { loadToml } from '../libraries';
import { any, fixed, text, withMustTwins, type Engine, type FunctionTable } from './signature';

/** Longer JSON is read by the faster parser, which keeps no positions. */
const LONGEST_TRACED_JSON = 20_000;

export const formatFunctions: FunctionTable = {
  ...withMustTwins({
    toJson: fixed([any], (value) => toJson(value, { indent: '', escapesHtml: true })),
    toPrettyJson: fixed([any], (value) => toJson(value, { indent: '  ', escapesHtml: true })),
    toRawJson: fixed([any], (value) => toJson(value, { indent: '', escapesHtml: false })),
    toToml: fixed([any], toToml),
  }),
  toYaml: fixed([any], (value) => toYaml(value, 'plain')),
  mustToYaml: fixed([any], (value) => {
    const yaml = tryToYaml(value, 'plain');
    if (!yaml) throw new Failure('the value holds a control character');
    return yaml;
  }),
  toYamlPretty: fixed([any], (value) => toYaml(value, 'pretty')),
  fromYaml: fixed([text], (yaml, engine) => asDict(readYaml(yaml, engine), YAML_MISMATCH)),
  fromYamlArray: fixed([text], (yaml, engine) => asList(readYaml(yaml, engine), YAML_MISMATCH)),
  fromJson: fixed([text], (json, engine) => asDict(readJson(json, engine), '')),
  fromJsonArray: fixed([text], (json, engine) => asList(readJson(json, engine), '')),
  mustFromJson: fixed([text], (json, engine) => {
    const value = readJson(json, engine);
    if (value instanceof Failure) throw value;
    return value;
  }),
  fromToml: fixed([text], (toml) => asDict(readToml(toml), '')),
};

const YAML_MISMATCH = 'error unmarshaling JSON: while decoding JSON: ';

function readYaml(yaml: Text, engine: Engine): Value | Failure {
  spendOnYaml(yaml.value);
  for (const { text, start } of splitDocuments(yaml.value)) {
    const { root, faults } = engine.parseYaml(text);
    if (faults[0]) return new Failure(`error converting YAML to JSON: yaml: ${faults[0].message}`);
    if (root) return fromYamlNode(text.endsWith('\n') ? root : cutLastLineEnd(root, text), parsedFrom(yaml, start));
  }
  return null;
}

/** To Go, a block string that runs to the end of a text with no last line end has none either. */
function cutLastLineEnd(node: YamlNode, text: string): YamlNode {
  if (node.kind === 'scalar') {
    const isCut = node.style === 'block' && text.slice(text.lastIndexOf('\n'), node.end).trim() !== '';
    return isCut ? { ...node, value: String(node.value).replace(/\n$/, '') } : node;
  }
  if (node.kind === 'sequence') {
    const last = node.items.at(-1);
    return last ? { ...node, items: node.items.with(-1, cutLastLineEnd(last, text)) } : node;
  }
  const last = node.written.at(-1);
  const pairs = node.pairs.map((pair) => (pair === last ? { ...pair, value: cutLastLineEnd(pair.value, text) } : pair));
  return { ...node, pairs };
}

function readJson(json: Text, engine: Engine): Value | Failure {
  let data: unknown;
  try {
    data = JSON.parse(json.value);
  } catch {
    return new Failure(json.value.trim() === '' ? 'unexpected end of JSON input' : 'invalid JSON input');
  }
  const traced = json.value.length <= LONGEST_TRACED_JSON ? readYaml(json, engine) : undefined;
  return traced === undefined || traced instanceof Failure
    ? fromData(data, { kind: 'computed', inputs: [json] })
    : traced;
}

function readToml(toml: Text): Value | Failure {
  const { parse, TomlError } = loadToml();
  spendOnYaml(toml.value);
  try {
    return fromData(parse(toml.value, { integersAsBigInt: true }), { kind: 'computed', inputs: [toml] });
  } catch (error) {
    if (error instanceof TomlError) return new Failure('toml: invalid input');
    throw error;
  }
}

/** Helm's parsers do not fail: they hand the error to the template. */
function asDict(value: Value | Failure, prefix: string): Dict {
  if (value instanceof Dict) return value;
  return value === null ? new Dict() : dictOf({ Error: errorOf(value, prefix, 'map[string]interface {}') });
}

function asList(value: Value | Failure, prefix: string): List {
  if (value instanceof List) return value;
  return new List(value === null ? [] : [new Text(errorOf(value, prefix, '[]interface {}'))]);
}

const JSON_TYPES: Record<string, string> = {
  float64: 'number',
  '[]interface {}': 'array',
  'map[string]interface {}': 'object',
};

function errorOf(value: Value | Failure, prefix: string, wanted: string): string {
  if (value instanceof Failure) return value.message;
  return `${prefix}json: cannot unmarshal ${JSON_TYPES[typeOf(value)] ?? typeOf(value)} into Go value of type ${wanted}`;
}
