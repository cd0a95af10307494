import { devNull } from 'node:os';
import type { Host, ProgramResult } from '../base/host';
import { CLUSTER_LIMITS } from '../base/limits';
import { UsageError } from '../base/problem';
import { quoted } from '../base/quote';
import { isMap, type Data, type DataMap } from '../kube/data';

export type KubectlHost = Pick<Host, 'run' | 'workingFolder'>;

/** Why the server did not give one thing, while it may still give others. */
export class Unread {
  constructor(
    readonly cause: 'forbidden' | 'not-served' | 'failed',
    /** A clause. It holds nothing of the server's answer, which could quote an object. */
    readonly clause: string,
  ) {}
}

const NO_KUBECTL =
  'kubectl is not on PATH, and mergelint reads a cluster only through it. Install it, or add it to PATH.';

/** The context that kubectl uses by itself. It asks no server. Throws `UsageError`. */
export async function findCurrentContext(host: KubectlHost): Promise<string> {
  const result = await host.run('kubectl', ['config', 'current-context'], host.workingFolder);
  if (!result) throw new UsageError(NO_KUBECTL);
  const name = textOf(result).trim();
  if (result.status === 0 && name) return name;
  throw new UsageError(
    BAD_KUBECONFIG.test(result.stderr)
      ? UNREADABLE_KUBECONFIG
      : 'kubectl has no current context. Choose one with `kubectl config use-context NAME`.',
  );
}

/** The only code that runs kubectl against a cluster, and it can only read. All its methods throw `UsageError`. */
export class Kubectl {
  private running = 0;
  private readonly waiting: (() => void)[] = [];
  private failure: UsageError | undefined;
  private isClosed = false;

  constructor(
    private readonly host: KubectlHost,
    readonly context: string,
  ) {}

  /** Makes sure that the server answers and accepts the login. `onPrompt` gets what a slow login program prints. */
  async logIn(onPrompt?: (text: string) => void): Promise<void> {
    const prompts = onPrompt && relayWhenSlow(onPrompt);
    const ask = (): Promise<ProgramResult> =>
      this.run('version', ['--output=json'], CLUSTER_LIMITS.firstAnswerSeconds, prompts?.add);
    let result = await ask().finally(prompts?.stop);
    // The time that the user took to log in has counted against the request.
    if (result.status !== 0 && prompts?.hasShown() && NO_ANSWER.test(result.stderr)) result = await ask();
    if (result.status !== 0 && !/^Error from server \(Forbidden\)/m.test(result.stderr)) throw this.fail(result);
  }

  close(): void {
    this.isClosed = true;
  }

  /** The table that `api-resources` prints, and the API versions that did not answer. */
  async listResources(): Promise<{ table: string; unanswered: string[] }> {
    const result = await this.run('api-resources', ['--verbs=list', '--no-headers']);
    const table = textOf(result);
    if (table.trim() === '') throw this.fail(result);
    const [, rest = ''] = /complete list of server APIs:(.*)/.exec(result.stderr) ?? [];
    const unanswered = Array.from(rest.matchAll(/ ([a-z\d.-]+\/v\w+): /g), ([, apiVersion = '']) => apiVersion);
    if (result.status !== 0 && unanswered.length === 0) throw this.fail(result);
    return { table, unanswered: [...new Set(unanswered)] };
  }

  /** One GET. kubectl passes the answer on as it is, which takes far less time and memory than printing objects. */
  async get(path: string): Promise<{ data: DataMap; bytes: number } | Unread> {
    if (this.isClosed) return new Unread('failed', 'the cluster is read only once');
    const result = await this.run('get', ['--raw', path]);
    if (result.status === 0) {
      const data = parseJson(textOf(result));
      return isMap(data) ? { data, bytes: result.stdout.length } : new Unread('failed', 'the answer is not JSON');
    }
    const refusal = /^Error from server(?: \((\w+)\))?:/m.exec(result.stderr);
    if (!refusal) throw this.fail(result);
    const [, reason = 'an error'] = refusal;
    if (reason === 'Forbidden') return new Unread('forbidden', 'your role forbids it');
    if (reason === 'NotFound') return new Unread('not-served', 'the cluster does not serve it');
    return new Unread('failed', `the server answered with ${reason}`);
  }

  /** The context's namespace. kubectl names it where it finds nothing, and the server where it refuses. */
  async findNamespace(): Promise<string> {
    if (this.isClosed) return 'default';
    const result = await this.run('get', ['configmaps', '--field-selector=metadata.name=-']);
    const [, empty, refused] = /found in (\S+) namespace|in the namespace "([^"]+)"/.exec(result.stderr) ?? [];
    return empty ?? refused ?? 'default';
  }

  private async run(
    command: 'get' | 'api-resources' | 'version',
    args: readonly string[],
    seconds: number = CLUSTER_LIMITS.answerSeconds,
    onStderr?: (text: string) => void,
  ): Promise<ProgramResult> {
    if (this.running >= CLUSTER_LIMITS.requestsAtOnce) await new Promise<void>((resolve) => this.waiting.push(resolve));
    else this.running++;
    try {
      if (this.failure) throw this.failure;
      // No folder can be made below the null device, so kubectl keeps no cache.
      const common = [`--context=${this.context}`, `--request-timeout=${seconds}s`, `--cache-dir=${devNull}`];
      const { host } = this;
      const result = await host.run('kubectl', [command, ...args, ...common], host.workingFolder, '', onStderr);
      if (!result) throw new UsageError(NO_KUBECTL);
      return result;
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.running--;
    }
  }

  /** Nothing more is asked of a cluster that has failed as a whole. */
  private fail(result: ProgramResult): UsageError {
    return (this.failure ??= new UsageError(describeFailure(quoted(this.context), result)));
  }
}

const BAD_KUBECONFIG = /error loading config file|invalid configuration|Error in configuration/i;
const UNREADABLE_KUBECONFIG = 'kubectl cannot read its kubeconfig. `kubectl config view` says why.';
const NO_ANSWER =
  /refused|timeout|timed out|deadline exceeded|no such host|no route|unreachable|reset by peer|\bEOF\b/i;

/** kubectl's own words are never passed on: they can hold a token, a URL with a password, or a part of an object. */
function describeFailure(context: string, { stderr, isOverdue }: ProgramResult): string {
  const again = 'Log in again, so that `kubectl version` works.';
  if (/context .*(does not exist|was not found)/.test(stderr))
    return `kubectl has no context ${context}. \`kubectl config get-contexts\` lists those that it has.`;
  if (/getting credentials|exec plugin|Auth Provider|refresh token/i.test(stderr))
    return `The login program of context ${context} gave no credentials. ${again}`;
  if (/must be logged in|Unauthorized|tls: (expired|bad) certificate|^error: EOF/m.test(stderr))
    return `The login of context ${context} has expired, or is not accepted. ${again}`;
  if (BAD_KUBECONFIG.test(stderr)) return UNREADABLE_KUBECONFIG;
  if (/x509: /.test(stderr)) return `kubectl does not trust the certificate of the server of context ${context}.`;
  if (isOverdue || NO_ANSWER.test(stderr))
    return `The server of context ${context} does not answer. Check that it runs, and that you can reach it.`;
  return `kubectl could not read context ${context}. \`kubectl api-resources\` should say why.`;
}

const QUIET_LOGIN_MS = 2000;

/** A login program may print an address to visit, and wait. One that fails at once is reported in our own line. */
function relayWhenSlow(show: (text: string) => void): { add(text: string): void; stop(): void; hasShown(): boolean } {
  let [held, hasShown] = ['', false];
  const timer = setInterval(() => {
    const own = held.replace(/^([EWI]\d{4} |error: |Unable to connect|Warning: ).*\n?/gim, '');
    held = '';
    if (own) show(own);
    hasShown ||= own !== '';
  }, QUIET_LOGIN_MS);
  return { add: (text) => void (held += text), stop: () => clearInterval(timer), hasShown: () => hasShown };
}

function textOf({ stdout }: ProgramResult): string {
  return new TextDecoder().decode(stdout);
}

/** The parser's own error would quote the text. */
export function parseJson(text: string): Data | undefined {
  try {
    return JSON.parse(text) as Data;
  } catch {
    return undefined;
  }
}
