const REST = 'metadata:\n  name: a\ndata:\n  a: b\n';

/** One slip each. test/lab/manifests.test.ts shows that kubectl refuses them all. */
export const BROKEN_MANIFESTS = [
  ` apiVersion: v1\nkind: ConfigMap\n${REST}`,
  `\tapiVersion: v1\nkind: ConfigMap\n${REST}`,
  `\u00A0apiVersion: v1\nkind: ConfigMap\n${REST}`,
  `# About\n---\n  kind: ConfigMap\napiVersion: v1\n${REST}`,
  `apiVersion: v1\n kind: ConfigMap\n${REST}`,
  `apiVersion: v1\n\tkind: ConfigMap\n${REST}`,
  `  apiVersion: v1\n kind: ConfigMap\n${REST}`,
  `apiVersion: v1\nkind: ConfigMap\n ${REST}`,
  `apiVersion: v1\n${REST} kind: ConfigMap\n`,
  ` ---\napiVersion: v1\nkind: ConfigMap\n${REST}`,
  `- apiVersion: v1\nkind: ConfigMap\n${REST}`,
  `apiVersion v1\nkind: ConfigMap\n${REST}`,
  `apiVersion: v1\n kind:ConfigMap\n${REST}`,
  `apiVersion: v1\nKind: ConfigMap\n${REST}`,
  `apiversion: v1\nkind: ConfigMap\n${REST}`,
  `apiversion: v1\nKind: ConfigMap\n${REST}`,
  'apiVersion: v1\nmetadata:\n  name: a\n  kind: ConfigMap\n',
];
