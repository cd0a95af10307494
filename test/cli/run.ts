import { readFileSync, realpathSync } from 'node:fs';
import { join, normalize } from 'pathe';
import picocolors from 'picocolors';
import { runCommandLine } from '../../server/src/cli/program';
import { createHost } from '../../server/src/host/host';
import { makeFolder, write } from '../support/folder';

/** Runs the command line in this process, in a real folder. */
export async function mergelint(folder: string, args: string[], { input = '', host = createHost(), ...terminal } = {}) {
  const result = { stdout: '', stderr: '' };
  const status = await runCommandLine(args, {
    host: { ...host, workingFolder: normalize(realpathSync(folder)) },
    startServer: async () => void (result.stdout += 'server started'),
    terminal: {
      print: (text) => void (result.stdout += text),
      warn: (text) => void (result.stderr += text),
      read: async () => Buffer.from(input),
      isInteractive: false,
      colors: picocolors.createColors(false),
      screenWidth: undefined,
      statusWidth: undefined,
      environment: { MERGELINT_DEBUG: '1' },
      ...terminal,
    },
  });
  return { ...result, status, json: () => JSON.parse(result.stdout) };
}

/** A folder that lasts for one test. */
export function project(files: Record<string, string | Uint8Array>) {
  const folder = makeFolder(files);
  return {
    folder,
    write: (path: string, content: string | Uint8Array) => write(join(folder, path), content),
    read: (path: string) => readFileSync(join(folder, path), 'utf8'),
    run: (command: string, options = {}) => mergelint(folder, command.split(' '), options),
  };
}

/** A Deployment whose container has these env entries, each given as `NAME=value`. The first is on line 11. */
export function deployment(env: string[], metadata = 'name: api') {
  const entries = env.map((entry) => entry.split('='));
  return `apiVersion: apps/v1
kind: Deployment
metadata: { ${metadata} }
spec:
  selector: { matchLabels: { app: api } }
  template:
    metadata: { labels: { app: api } }
    spec:
      containers:
        - env:
${entries.map(([name, value]) => `            - name: ${name}\n              value: ${value}\n`).join('')}          name: app
          image: example.com/api:1
`;
}

export const DUPLICATE = deployment(['MODE=fast', 'MODE=safe']);
export const CLEAN = deployment(['MODE=safe']);
export const BROKEN = 'apiVersion: v1\nkind: Pod\nmetadata: [\n';
export const TEMPLATE = 'apiVersion: v1\nkind: Pod\n{% if big %}\nspec: {}\n{% endif %}\n';

/** A chart that sets `MODE` itself, and then `env` from its values. */
export function chart(folder: string) {
  return {
    [`${folder}/Chart.yaml`]: 'apiVersion: v2\nname: api\nversion: 1.0.0\n',
    [`${folder}/values.yaml`]: 'env: []\n',
    [`${folder}/templates/api.yaml`]: deployment(['MODE=fast'], 'name: "{{ .Release.Name }}"').replace(
      '          name: app',
      '            {{- range .Values.env }}\n            - name: {{ .name }}\n              value: {{ .value }}\n            {{- end }}\n$&',
    ),
  };
}

export const VALUES_WITH_MODE = 'env:\n  - name: MODE\n    value: safe\n';
