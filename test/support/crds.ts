const filler = Array.from(
  { length: 20 },
  (_, index) =>
    `field${index}:\n  description: |-\n    Says what field ${index} is for,\n\n    at length.\n  type: string\n`,
).join('');

const indented = (text: string, width: number) => text.replace(/^(?=.)/gm, ' '.repeat(width));

/** A CRD whose schema is long enough to be deferred. `fields` are further properties of its `spec`. */
export function longCrd(fields = '', { name = 'things', step = 2 } = {}) {
  const schema = `type: object\nproperties:\n  spec:\n    type: object\n    properties:\n${indented(fields + filler, 6)}`;
  return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ${name}.example.com
spec:
  group: example.com
  names: { kind: ${name === 'things' ? 'Thing' : 'Other'}, plural: ${name} }
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
${indented(schema, 6 + step)}    served: true
    storage: true
`;
}

export const SET_OF_PARTS = 'parts:\n  type: array\n  x-kubernetes-list-type: set\n  items: { type: string }\n';
export const THING = 'apiVersion: example.com/v1\nkind: Thing\nmetadata: { name: a }\nspec:\n  parts: [a, a]\n';
