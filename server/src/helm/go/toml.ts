import { checkTextLength, spendOnNode } from './budget';
import { formatExponent } from './format';
import { marshalled } from './json';
import { Dict, isNil, List, Numeric, type DictEntry, type Value } from './value';

/** What `toToml` prints. TOML libraries lay tables out differently, and the text ends up in ConfigMaps. */
export function toToml(root: Value): string {
  let out = '';
  const writeTable = (table: Dict, path: readonly string[]): void => {
    const entries = presentEntries(table);
    const line = (text: string): void => checkTextLength((out += `${'  '.repeat(path.length)}${text}\n`).length);
    for (const { key, value } of entries.filter(({ value }) => !isTables(value))) {
      line(`${spellKey(key.value)} = ${spell(value, path.length)}`);
    }
    for (const { key, value } of entries.filter(({ value }) => isTables(value))) {
      const inner = [...path, spellKey(key.value)];
      for (const item of value instanceof List ? value.items : [value]) {
        spendOnNode(path.length);
        if (out && (value instanceof List || path.length === 0)) out += '\n';
        line(value instanceof List ? `[[${inner.join('.')}]]` : `[${inner.join('.')}]`);
        writeTable(item as Dict, inner);
      }
    }
  };
  if (!(root instanceof Dict)) return isNil(root) ? '' : spell(root, 0);
  writeTable(root, []);
  return out;
}

function presentEntries(table: Dict): DictEntry[] {
  return table.sorted().filter(({ value }) => !isNil(value));
}

function isTables(value: Value): boolean {
  return (
    value instanceof Dict ||
    (value instanceof List && value.items.length > 0 && value.items.every((item) => item instanceof Dict))
  );
}

function spellKey(name: string): string {
  return /^[\w-]+$/.test(name) ? name : JSON.stringify(name);
}

function spell(original: Value, depth: number): string {
  spendOnNode(depth);
  const value = marshalled(original);
  if (value === null) return '[]';
  if (value instanceof List) return `[${value.items.map((item) => spell(item, depth + 1)).join(', ')}]`;
  if (value instanceof Dict) {
    return `{${presentEntries(value)
      .map((entry) => `${spellKey(entry.key.value)} = ${spell(entry.value, depth + 1)}`)
      .join(', ')}}`;
  }
  if (!(value instanceof Numeric) || value.type !== 'float64') return JSON.stringify(value.value);
  const magnitude = Math.abs(value.value);
  if (magnitude >= 1e6 || (magnitude > 0 && magnitude < 1e-4)) return formatExponent(value.value);
  return Number.isInteger(value.value) ? `${value.value}.0` : String(value.value);
}
