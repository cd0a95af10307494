import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';

/** Runs kubectl, helm or helm3 against the API server that KUBECONFIG names. A refusal is a result, not an error. */
export function run(program: string, args: string[], input?: string) {
  const { error, status, stdout, stderr } = spawnSync(program, args, { input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (error)
    throw new Error(`Could not run ${program}. Start the lab first: eval "$(scripts/cluster up)"`, { cause: error });
  return { accepted: status === 0, stdout, stderr };
}

/** The output of a kubectl command that must succeed. */
function kubectl(args: string[], input?: string): string {
  const { accepted, stdout, stderr } = run('kubectl', args, input);
  if (!accepted) throw new Error(`kubectl ${args.join(' ')} failed: ${stderr}`);
  return stdout;
}

export function createNamespace(): string {
  const namespace = `lab-${randomUUID().slice(0, 13)}`;
  kubectl(['create', 'namespace', namespace]);
  return namespace;
}

/** Many objects as one input, since starting kubectl costs more than a request does. It goes on past a refusal. */
export function asList(objects: unknown[]): string {
  return JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects });
}

/** The names of the objects that a kubectl command, such as `create --dry-run=server`, accepts. */
export function acceptedNames(args: string[], objects: unknown[]): Set<string> {
  const { stdout } = run('kubectl', [...args, '-f', '-', '-o', 'name'], asList(objects));
  return new Set(stdout.match(/(?<=\/).+/g));
}

export function installCrds(crds: unknown[]): void {
  kubectl(['apply', '--server-side', '--force-conflicts', '-f', '-'], asList(crds));
  kubectl(['wait', '--for=condition=Established', '-f', '-'], asList(crds));
}
