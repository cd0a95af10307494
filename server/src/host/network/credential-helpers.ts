import { homedir } from 'node:os';
import { join, resolve } from 'pathe';
import { decodeText } from '../../base/encoding';
import { DOWNLOAD_LIMITS } from '../../base/limits';
import { runProcess } from '../process';
import { findHelmConfig } from '../user-folders';

const NO_PROMPTS = { GIT_TERMINAL_PROMPT: '0', GIT_ASKPASS: '', SSH_ASKPASS: '', GCM_INTERACTIVE: 'never' };

export function findRegistryFiles(): string[] {
  const { HELM_REGISTRY_CONFIG, DOCKER_CONFIG } = process.env;
  return [
    resolve(HELM_REGISTRY_CONFIG || join(findHelmConfig(), 'registry/config.json')),
    resolve(DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json'),
  ];
}

export function askRegistryHelper(name: string, server: string, signal: AbortSignal): Promise<string | undefined> {
  return ask(`docker-credential-${name}`, ['get'], server, signal);
}

export function askGitHelper(url: URL, signal: AbortSignal): Promise<string | undefined> {
  const question = `protocol=${url.protocol.slice(0, -1)}\nhost=${url.host}\npath=${url.pathname.slice(1)}\n\n`;
  return ask('git', ['-c', 'credential.interactive=false', 'credential', 'fill'], question, signal);
}

async function ask(program: string, args: string[], input: string, signal: AbortSignal): Promise<string | undefined> {
  const result = await runProcess(program, args, {
    checked: process.cwd(),
    environment: NO_PROMPTS,
    input,
    signal,
    timeLimitSeconds: DOWNLOAD_LIMITS.silenceSeconds,
  });
  return result?.status === 0 ? decodeText(result.stdout) : undefined;
}
