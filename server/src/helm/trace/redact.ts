import { isNil, isScalar, type Text, type Value } from '../go/value';

const HIDDEN = '…';
const DEEPEST = 20;

/** A message that a chart composed, with everything hidden that came from values, since it may be a secret. */
export function withoutValues(text: Text, depth = 0): string {
  const { source, value } = text;
  if (isAuthored(text, { visitsLeft: 1000 })) return value;
  if (source?.kind !== 'joined' || depth > DEEPEST) return HIDDEN;
  let shown = '';
  let copied = 0;
  for (const { at, length, text: part } of source.parts) {
    shown += value.slice(copied, at);
    if (length === part.value.length) shown += withoutValues(part, depth + 1);
    else shown += isAuthored(part, { visitsLeft: 1000 }) ? value.slice(at, at + length) : HIDDEN;
    copied = at + length;
  }
  return shown + value.slice(copied);
}

/** True if only templates and Helm's own objects went into a value. */
function isAuthored(value: Value, search: { visitsLeft: number }): boolean {
  if (search.visitsLeft-- < 0) return false;
  if (isNil(value)) return true;
  if (!isScalar(value)) return false;
  const { source } = value;
  switch (source?.kind) {
    case undefined:
      return true;
    case 'file':
      return source.isTemplate;
    case 'supplied':
      return false;
    case 'parsed':
    case 'indented':
      return isAuthored(source.base, search);
    case 'joined':
      return source.parts.every(({ text }) => isAuthored(text, search));
    case 'computed':
      return source.inputs.every((input) => isAuthored(input, search));
  }
}
