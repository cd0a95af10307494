import path from 'node:path';
import { scratchFolder } from './measure';

/** A Deployment of 20 lines plus two for each variable, with one duplicate so that there is always a finding. */
export function deployment(name: string, variables = 15): string {
  const env = Array.from({ length: variables }, (_, index) => {
    const variable = index === variables - 1 ? 0 : index;
    return `            - name: VARIABLE_${variable}\n              value: value-${index}\n`;
  });
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
      containers:
        - name: app
          image: example.com/app:1
          ports:
            - containerPort: 8080
          env:
${env.join('')}---
`;
}

/** Documents of 50 lines each. */
export function manifestOf(lines: number): string {
  return Array.from({ length: lines / 50 }, (_, index) => deployment(`app-${index}`)).join('');
}

/** The same as one `kind: List`. */
export function listOf(lines: number): string {
  const documents = manifestOf(lines).split('---\n').slice(0, -1);
  const items = documents.map((text) => `- ${text.trimEnd().replaceAll('\n', '\n  ')}\n`);
  return `apiVersion: v1\nitems:\n${items.join('')}kind: List\n`;
}

export const fileOf = (text: string) => path.join(scratchFolder({ 'app.yaml': text }), 'app.yaml');

export function manyFiles(count: number): string {
  return scratchFolder(
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`app-${index}.yaml`, deployment(`app-${index}`)])),
  );
}
