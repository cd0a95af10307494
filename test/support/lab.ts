import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import { createNamespace } from './cluster';
import { project } from './project';

/** A project in a namespace of its own, in which commands run through a shell, as a user would paste them. */
export function lab(archive?) {
  const files = project(archive);
  const namespace = createNamespace();
  const attempt = (command) =>
    spawnSync(`${command} --namespace ${namespace}`, { shell: true, cwd: files.root, encoding: 'utf8' });
  const run = (command) => {
    const { status, stdout, stderr } = attempt(command);
    expect(status, `${command}: ${stderr}`).toBe(0);
    return stdout;
  };
  const essence = (json) =>
    JSON.parse(json, (name, value) => {
      if (name === 'metadata') return { finalizers: value.finalizers };
      return /^(status|clusterIPs?|nodePort|selector)$/.test(name) ? undefined : value;
    });
  return {
    ...files,
    attempt,
    run,
    storedEnv(kind = 'deployment') {
      const [{ env }] = JSON.parse(run(`kubectl get ${kind}/demo -o json`)).spec.template.spec.containers;
      return env.map(({ name, value }) => `${name}=${value}`);
    },
    /** The stored object must be what a fresh install of the file would store. */
    expectStored(file = 'app.yaml') {
      const stored = essence(run(`kubectl get -o json -f ${file}`));
      files.write({ '.fresh': files.read(file).replace(/name: demo\b/, 'name: fresh') });
      expect(stored).toEqual(essence(run('kubectl create --dry-run=server -o json -f .fresh')));
    },
  };
}
