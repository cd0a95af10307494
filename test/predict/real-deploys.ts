import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { asList, createNamespace, run } from '../support/cluster';

/** A command line, less its input and namespace. */
export type CommandLine = `${'kubectl' | 'helm3' | 'helm'} ${string}`;

/** A namespace in which many objects are deployed with each call. With Helm they are one release. */
export function createBatch() {
  const namespace = createNamespace();
  const kubectl = (args: string[], objects: unknown[]) =>
    run('kubectl', [...args, '-n', namespace, '-f', '-'], asList(objects));
  let deploys = 0;

  const helm = (program: string, args: string[], objects: unknown[]) => {
    const chart = mkdtempSync(join(tmpdir(), 'chart-'));
    mkdirSync(join(chart, 'templates'));
    writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: demo\nversion: 1.0.0\n');
    writeFileSync(
      join(chart, 'templates/objects.yaml'),
      objects.map((object) => JSON.stringify(object)).join('\n---\n'),
    );
    const result = run(program, [...args, 'demo', chart, '-n', namespace]);
    rmSync(chart, { recursive: true });
    return result;
  };

  const read = (objects: unknown[]) =>
    byName(kubectl(['get', '--ignore-not-found', '--show-managed-fields', '-o', 'json'], objects).stdout);

  return {
    read,
    /** What a fresh install would store, for each object that it accepts. */
    preview: (objects: unknown[]) => byName(kubectl(['create', '--dry-run=server', '-o', 'json'], objects).stdout),
    /** Runs one JSON patch on each object, as another field manager. */
    patch: (objects: unknown[], operations: unknown[]) =>
      kubectl(['patch', '--field-manager=injector', '--type=json', '--patch', JSON.stringify(operations)], objects),
    /** Runs `kubectl edit` with an editor that leaves these objects. The server may refuse some. */
    edit(objects: unknown[]) {
      const folder = mkdtempSync(join(tmpdir(), 'edit-'));
      const file = join(folder, 'edited.json');
      writeFileSync(file, objects.length > 1 ? asList(objects) : JSON.stringify(objects[0]));
      run('env', [
        `KUBE_EDITOR=cp ${file}`,
        `TMPDIR=${folder}`,
        'kubectl',
        'edit',
        '--validate=false',
        '-n',
        namespace,
        '-f',
        file,
      ]);
      rmSync(folder, { recursive: true });
    },
    remove: (objects: unknown[]) => kubectl(['delete', '--ignore-not-found', '--wait=false'], objects),
    /** Each deploy adds a label of its own, so the stored object shows whether it was accepted. */
    deploy(command: CommandLine, manifests) {
      const label = `deploy-${++deploys}`;
      const objects = manifests.map((manifest) => ({
        ...manifest,
        metadata: { ...manifest.metadata, labels: { [label]: 'done' } },
      }));
      const [program, ...args] = command.split(' ');
      const { stderr } = program === 'kubectl' ? kubectl(args, objects) : helm(program, args, objects);
      const stored = read(objects);
      return { stored, stderr, accepted: (name: string) => stored.get(name)?.metadata.labels?.[label] !== undefined };
    },
  };
}

/** kubectl prints a list, or one object after another. */
function byName(output: string) {
  const printed = JSON.parse(`[${output.replace(/^\}\n\{/gm, '},{')}]`);
  return new Map(printed.flatMap((object) => object.items ?? [object]).map((object) => [object.metadata.name, object]));
}
