import { Document, Scalar, visit } from 'yaml';
import { resolvePlain } from './scalars';
import type { Data } from './tree';

/** Prints data as kubectl lays it out, with no line folded. */
export function printYaml(data: Data): string {
  const document = new Document(data, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === 'string' && readsAsAnotherType(scalar.value)) scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ indentSeq: false, lineWidth: 0, doubleQuotedAsJSON: true });
}

/** Times, dates, `=` and `<<` are strings to kubectl, but not to every reader of YAML 1.1. */
export function readsAsAnotherType(text: string): boolean {
  return (
    resolvePlain(text) !== text ||
    /^(?:[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.\d*)?$|\d{4}-\d\d?-\d\d?(?:$|[Tt ])|=$|<<$)/.test(text)
  );
}
