import { fieldOf, pairsAt, stringAt, type YamlNode } from '../syntax/yaml/tree';

/** Whether a document is meant as a Kubernetes object. It goes by the text, since a broken one may have no usable tree. */
export function looksLikeResource(text: string): boolean {
  const content = text.replace(/^(\s*#.*[\r\n]|\s*\{[{%].*[\r\n])*/, '');
  if (/^\s*(---\s*)?\{/.test(content)) return /\bapiVersion"?\s*:/.test(content) && /\bkind"?\s*:/.test(content);
  const keys = new Set<string>();
  for (const key of scanTopLevelKeys(content)) {
    // Any two will do, since the slip may have hit the third.
    if (['apiVersion', 'kind', 'metadata'].includes(key) && keys.add(key).size === 2) return true;
  }
  return false;
}

/** The keys that are in no other key's block, however they are indented. */
function* scanTopLevelKeys(text: string): Generator<string> {
  let block: { readonly indent: number; childIndent?: number } | undefined;
  for (const [, { length: indent } = '', line = ''] of text.matchAll(/^([^\S\r\n]*)([^\s#].*)/gm)) {
    if (/^\{[{%]/.test(line)) continue;
    if (block && indent > block.indent && indent >= (block.childIndent ??= indent)) continue;
    const opensBlock = /^-(\s|$)|:(\s+[&!|>[{]\S*)?(\s+#.*)?\s*$/.test(line.slice(0, 1000));
    block = opensBlock ? { indent } : undefined;
    const key = /^["']?(\w+)["']?\s*:/.exec(line)?.[1];
    if (key !== undefined) yield key;
  }
}

/** In valid YAML that would be an object but for one slip: the `apiVersion` or `kind` that kubectl does not find. */
export function findMisplacedTypeField(root: YamlNode): { name: string; node: YamlNode } | undefined {
  const hasVersion = /^([\w.-]+\/)?v\d/.test(stringAt(root, 'apiVersion') ?? '');
  const hasKind = /^[A-Z]/.test(stringAt(root, 'kind') ?? '');
  const isMiscased = ['apiversion', 'kind'].every((key) =>
    pairsAt(root).some(({ name }) => name.toLowerCase() === key),
  );
  if ((hasVersion ? hasKind : !hasKind && !isMiscased) || fieldOf(root, 'metadata')?.kind !== 'mapping')
    return undefined;
  const name = hasVersion ? 'kind' : 'apiVersion';
  if (fieldOf(root, name)) return undefined;
  const pairs = [...pairsAt(root), ...pairsAt(root, 'metadata')];
  const misplaced = pairs.find((pair) => pair.name.trim().toLowerCase() === name.toLowerCase());
  // An indented `kind:Pod` continues the value above it.
  const joined = pairsAt(root).find(
    ({ value }) => value.kind === 'scalar' && value.style === 'plain' && String(value.value).includes(` ${name}:`),
  );
  const node = misplaced?.key ?? joined?.value;
  return node && { name, node };
}
