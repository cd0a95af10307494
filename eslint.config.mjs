import js from '@eslint/js';
import tseslint from 'typescript-eslint';

/** Each folder of server/src, and the folders that it may import. docs/architecture.md gives the reasons. */
const lower = ['base', 'syntax', 'kube'];
const rendering = [...lower, 'helm', 'kustomize', 'remote', 'settings'];
const checking = [...rendering, 'edit', 'predict', 'references', 'cluster', 'deployment', 'rules'];
const layers = {
  base: [],
  syntax: ['base'],
  edit: ['base', 'syntax'],
  kube: ['base', 'syntax'],
  predict: ['kube'],
  references: lower,
  helm: lower,
  kustomize: [...lower, 'helm', 'remote'],
  remote: [...lower, 'helm'],
  cluster: lower,
  settings: lower,
  deployment: rendering,
  rules: [...lower, 'predict'],
  check: checking,
  workspace: [...checking, 'check'],
  ide: [...checking, 'check', 'workspace'],
  host: ['base'],
  lsp: ['base', 'deployment', 'rules', 'check', 'workspace', 'ide', 'host'],
  cli: [...checking, 'check', 'workspace', 'host'],
};

const soleImporters = {
  syntax: '^(js-)?yaml(/|$)',
  host: '^(node:)?(fs|child_process)(/|$)',
  lsp: '^vscode-languageserver',
};

const network = {
  regex: '^(node:)?(net|https?|http2|dns|tls|dgram)(/|$)',
  message: 'Only host/network/ imports this.',
};

function importRule(layer, folder = layer) {
  const closed = Object.keys(layers).filter((other) => other !== layer && !layers[layer].includes(other));
  const patterns = [
    { regex: `^(\\.\\./)+(${closed.join('|')})/`, message: `${layer}/ imports only: ${layers[layer].join(', ')}.` },
    ...(folder === 'host/network' ? [] : [network]),
    ...Object.entries(soleImporters)
      .filter(([owner]) => owner !== layer)
      .map(([owner, regex]) => ({ regex, message: `Only ${owner}/ imports this.` })),
  ];
  return { files: [`server/src/${folder}/**/*.ts`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default tseslint.config(
  { ignores: ['dist'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['**/*.mjs', '**/*.cjs'],
    languageOptions: {
      globals: Object.fromEntries(
        ['process', 'console', 'URL', 'URLSearchParams', 'setTimeout', 'performance'].map((name) => [name, 'readonly']),
      ),
    },
  },
  { rules: { eqeqeq: 'error', '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }] } },
  {
    files: ['client/src/**/*.ts', 'server/src/**/*.ts'],
    rules: {
      'no-nested-ternary': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  Object.keys(layers).map((layer) => importRule(layer)),
  importRule('host', 'host/network'),
);
