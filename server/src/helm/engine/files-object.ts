import { isUtf8 } from 'node:buffer';
import { basename } from 'pathe';
import type { Chart } from '../chart/load';
import { fixed, methodsOf, string, type Engine } from '../functions/signature';
import { split } from '../functions/strings';
import { spend } from '../go/budget';
import { fromBytes, toBytes } from '../go/bytes';
import { Failure } from '../go/failure';
import { toText } from '../go/format';
import { globMatcher } from '../go/regexp';
import { Bytes, Dict, List, STRING_LIST, Text, type DictEntry } from '../go/value';
import { toYaml } from '../go/yaml';
import { computedFrom, sliceOf } from '../trace/source';

const NOT_IN_FILES = /^(Chart\.(yaml|lock)|values\.(yaml|schema\.json)|templates|charts)$/;

/** `.Files`. It looks paths up in a listing of the chart, so no path can lead out of it. */
export function filesObject(chart: Chart, engine: Engine): Dict {
  const { folder } = chart;
  const tops = folder.list('').filter(({ path }) => !NOT_IN_FILES.test(path));
  const paths = tops.flatMap(({ path, isFolder }) => (isFolder ? folder.walk(path) : [path]));
  return fileSet(
    chart,
    engine,
    paths.map((path) => lazyEntry(chart, path)),
  );
}

function lazyEntry({ folder, ownership }: Chart, path: string): DictEntry {
  let content: Bytes | undefined;
  const read = (): Bytes => {
    const file = folder.absolute(path);
    const bytes = folder.leadsOutside(path) ? undefined : folder.files.bytes(file);
    if (!bytes) return new Bytes('');
    if (!isUtf8(bytes)) return new Bytes(fromBytes(bytes));
    return new Bytes(folder.files.text(file) ?? '', { kind: 'file', file, ownership, isTemplate: false });
  };
  return {
    key: new Text(path),
    get value() {
      return (content ??= read());
    },
  };
}

function fileSet(chart: Chart, engine: Engine, entries: readonly DictEntry[]): Dict {
  const byPath = new Map(entries.map((entry) => [entry.key.value, entry]));
  const admit = (entry: DictEntry): DictEntry => {
    spend(100);
    if (chart.folder.leadsOutside(entry.key.value)) {
      engine.assume(new Failure(`\`${entry.key.value}\` is a link to a file outside the chart`, 'outside'));
    }
    return entry;
  };
  const bytesAt = (path: string): Bytes => {
    const entry = byPath.get(path);
    return entry ? (admit(entry).value as Bytes) : new Bytes('');
  };
  const asYaml = (encode: (content: Text) => Text): Text =>
    toYaml(
      entries.reduce(
        (map, { key, value }) => map.set(new Text(basename(key.value)), encode(toText(value))),
        new Dict(),
      ),
      'plain',
    );
  const methods = methodsOf({
    GetBytes: fixed([string], bytesAt),
    Get: fixed([string], (path) => toText(bytesAt(path))),
    Lines: fixed([string], (path) => {
      const content = toText(bytesAt(path));
      const end = content.value.length - (content.value.endsWith('\n') ? 1 : 0);
      return new List(content.value === '' ? [] : split(sliceOf(content, 0, end), '\n'), STRING_LIST);
    }),
    Glob: fixed([string], (glob) => {
      const matches = globMatcher(glob);
      spend(entries.length);
      return fileSet(chart, engine, entries.filter(({ key }) => matches(key.value)).map(admit));
    }),
    AsConfig: fixed([], () => asYaml((content) => content)),
    AsSecrets: fixed([], () => asYaml((content) => computedFrom(content, toBytes(content.value).toString('base64')))),
  });
  return new Dict(byPath, { name: 'engine.files', methods });
}
