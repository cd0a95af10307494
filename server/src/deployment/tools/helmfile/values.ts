import { dirname } from 'pathe';
import { Ownership, type Origin } from '../../../base/origin';
import { startOfFile } from '../../../base/span';
import { Dict, isScalar, Text, type Value } from '../../../helm/go/value';
import { pieceOfValue } from '../../../helm/trace/pieces';
import type { DeclaredValues } from '../../deployment';
import { findLockedValues } from '../../values';
import { itemsIn } from '../value-fields';
import { SECRET_MARKER, SECRET_REFERENCE, type LayerWriter } from './layers';
import type { Release } from './release';
import { claimFile, findFiles, placeIn, readText, stopAt, writtenText } from './scope';
import { skipSecrets } from './state-values';
import { render } from './templates';
import { parseYaml, placeInText } from './yaml';

/** The weakest first, as Helm ranks the flags that they become. Throws `Stop`. */
export function readReleaseValues(release: Release, writer: LayerWriter): DeclaredValues[] {
  const { scope, fields } = release;
  const values = [...itemsIn(fields, 'valuesTemplate'), ...itemsIn(fields, 'values')].flatMap((value) => {
    if (value instanceof Dict) return writer.fromValue(value);
    return findReleaseFiles(release, value, 'values file').flatMap((file) => readValuesFile(release, writer, file));
  });
  skipSecrets(scope, fields, missingFileHandler(release));
  const settings = [...itemsIn(fields, 'setTemplate'), ...itemsIn(fields, 'set')];
  return [
    ...values,
    ...settings.flatMap((entry) => setValue(release, writer, entry, false)),
    ...itemsIn(fields, 'setString').flatMap((entry) => setValue(release, writer, entry, true)),
    ...settings.flatMap((entry) => setFile(release, writer, entry)),
  ];
}

function missingFileHandler({ fields, state }: Release): string {
  return writtenText(fields, 'missingFileHandler') || writtenText(state, 'missingFileHandler');
}

/** The file that an item of `values` or of a list of patches names, if it is here. */
export function findReleaseFiles(release: Release, value: Value, noun: string): string[] {
  const { scope, fields } = release;
  const refuse = (reason: string): Error =>
    stopAt(scope, { at: placeIn(scope, value ?? fields), kind: 'broken', reason });
  if (!(value instanceof Text)) throw refuse(`helmfile expects a mapping or the path of a ${noun} here. Correct it.`);
  const path = writtenText(fields, 'valuesPathPrefix') + value.value;
  const files = findFiles(scope, { value, path, noun, whenMissing: missingFileHandler(release) }) ?? [];
  if (files.length > 1) throw refuse('This matches several files, which helmfile refuses in a release. List each.');
  for (const file of files) claimFile(scope, file);
  return files;
}

export function renderReleaseFile({ scope, data }: Release, file: string): Text {
  const text = readText(scope, file);
  return file.endsWith('.gotmpl') ? render(scope, text, data, dirname(file)) : text;
}

/** A plain file is left for Helm to read, so that an edit of it does not have the helmfile read again. */
function readValuesFile(release: Release, writer: LayerWriter, file: string): DeclaredValues[] {
  const { scope } = release;
  const { context } = scope;
  const isTemplate = file.endsWith('.gotmpl');
  const mayHoldSecrets = !isTemplate && context.inventory.hasMarker(context, file, SECRET_MARKER);
  const isPlain = !isTemplate && !(mayHoldSecrets && readText(scope, file).value.match(SECRET_REFERENCE));
  if (isPlain || findLockedValues(context, file)) return [{ kind: 'file', file }];
  const text = renderReleaseFile(release, file);
  return parseYaml(scope, text, isTemplate ? 'rendered' : 'written').flatMap((parsed) => {
    const { root, start } = parsed;
    if (root.kind === 'mapping') return writer.fromDocument(text, parsed, startOfFile(file));
    if (root.kind === 'scalar' && root.value === null) return [];
    const at = placeInText(scope, text, { start: start + root.start, end: start + root.start });
    throw stopAt(scope, { at, kind: 'broken', reason: 'Values must be a mapping of names to values.' });
  });
}

/** helmfile escapes these, but not a backslash. */
function escapeForSet(text: string): string {
  return text.replace(/[,{}]/g, '\\$&');
}

/** An empty value sets nothing. */
function setValue({ scope }: Release, writer: LayerWriter, entry: Value, isString: boolean): DeclaredValues[] {
  if (!(entry instanceof Dict) || writtenText(entry, 'name') === '') {
    const reason = 'helmfile expects a mapping with a `name` and a `value` here. Correct it.';
    throw stopAt(scope, { at: placeIn(scope, entry), kind: 'broken', reason });
  }
  const spell = (value: Value): string => writer.spell(escapeForSet(writtenText(value)), () => placeIn(scope, value));
  const set = (text: string, origin: Origin): DeclaredValues[] => [
    { kind: 'set', argument: `${spell(entry.get('name'))}=${text}`, isString, origin },
  ];
  const near: Origin = { ...placeIn(scope, entry), precision: 'approximate', ownership: Ownership.user };
  const [value, items] = [entry.get('value'), itemsIn(entry, 'values')];
  if (isScalar(value) && writtenText(value) !== '') return set(spell(value), pieceOfValue(value)?.origin ?? near);
  return items.length > 0 && !entry.get('file') ? set(`{${items.map(spell).join()}}`, near) : [];
}

function setFile({ scope }: Release, writer: LayerWriter, entry: Value): DeclaredValues[] {
  const path = writtenText(entry, 'value') === '' ? writtenText(entry, 'file') : '';
  const files = path && findFiles(scope, { value: (entry as Dict).get('file'), path, noun: 'file', whenMissing: '' });
  return (files || []).map((file): DeclaredValues => {
    const name = writer.spell(escapeForSet(writtenText(entry, 'name')), () => placeIn(scope, entry));
    const origin: Origin = { ...startOfFile(file), precision: 'unknown', ownership: Ownership.user };
    const argument = `${name}=${readText(scope, file).value.replace(/[\\,{]/g, '\\$&')}`;
    return { kind: 'set', argument, isString: true, origin };
  });
}
