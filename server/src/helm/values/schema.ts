import { runInNewContext } from 'node:vm';
import type { OutputUnit, Schema, SchemaDraft } from '@cfworker/json-schema';
import type { Problem } from '../../base/problem';
import { quoted } from '../../base/quote';
import { startOfFile } from '../../base/span';
import type { Chart } from '../chart/load';
import { toPlainData } from '../go/data';
import { childOf, Dict, Struct } from '../go/value';
import { loadJsonSchema } from '../libraries';
import { pieceOfValue } from '../trace/pieces';

/** A schema's patterns run on JavaScript's engine, which can backtrack without end. */
const MOST_MILLISECONDS = 3000;

/** The first value that the `values.schema.json` of a chart or of a subchart refuses. */
export function findSchemaViolation(chart: Chart, values: Dict): Problem | undefined {
  const own = violationOfOwnSchema(chart, values);
  return chart.subcharts.reduce((found, subchart) => {
    const inner = values.get(subchart.name);
    return found ?? (inner instanceof Dict ? findSchemaViolation(subchart, inner) : undefined);
  }, own);
}

function violationOfOwnSchema({ name, folder }: Chart, values: Dict): Problem | undefined {
  const text = folder.text('values.schema.json');
  if (!text) return undefined;
  const schemaFile = startOfFile(folder.absolute('values.schema.json'));
  let schema: Schema;
  try {
    schema = JSON.parse(text) as Schema;
  } catch {
    return { kind: 'broken', at: schemaFile, reason: 'The schema is not valid JSON, so Helm refuses the chart.' };
  }
  const error = validate(schema, toPlainData(values)).findLast(({ keyword }) => keyword !== 'false');
  if (!error) return undefined;
  const path = error.instanceLocation
    .split('/')
    .slice(1)
    .map((step) => decodeURI(step).replaceAll('~1', '/').replaceAll('~0', '~'));
  const value = path.reduce(childOf, values);
  const { file, start, end } = (value && !(value instanceof Struct) && pieceOfValue(value)?.origin) || schemaFile;
  // These two messages name a property. The others quote values.
  const detail = ['required', 'additionalProperties'].includes(error.keyword)
    ? error.error
    : `It breaks the rule \`${error.keyword}\`.`;
  const reason = `The schema of chart ${quoted(name)} refuses ${path.length > 0 ? quoted(path.join('.')) : 'the values'}. ${detail}`;
  return { kind: 'broken', at: { file, start, end }, reason };
}

/** A schema that cannot be applied here, such as one that refers to a URL, refuses nothing. */
function validate(schema: Schema, data: unknown): OutputUnit[] {
  const { Validator } = loadJsonSchema();
  try {
    const run = (): OutputUnit[] => new Validator(schema, draftOf(schema)).validate(data).errors;
    return runInNewContext('run()', { run }, { timeout: MOST_MILLISECONDS }) as OutputUnit[];
  } catch {
    return [];
  }
}

function draftOf({ $schema = '' }: Schema): SchemaDraft {
  if ($schema.includes('draft-0')) return $schema.includes('draft-04') ? '4' : '7';
  return $schema.includes('2019-09') ? '2019-09' : '2020-12';
}
