import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { delimiter, resolve } from 'node:path';
import { dirname, join, normalize } from 'pathe';
import type { CopySource, ProgramResult } from '../base/host';
import { isInside } from '../base/paths';
import { createDisk } from './disk';
import { runGit } from './git';
import { runProcess } from './process';
import { findVersionLine, TOOL_VERSIONS } from './tool-versions';

/** mise's shim would download a version that is not installed. */
const NO_DOWNLOADS = { MISE_OFFLINE: '1', MISE_AUTO_INSTALL: '0', MISE_NOT_FOUND_AUTO_INSTALL: '0' };

export function run(
  program: string,
  args: readonly string[],
  folder: string,
  input?: string,
  onStderr?: (text: string) => void,
): Promise<ProgramResult | undefined> {
  if (program === 'git') return runGit(args, folder, input);
  const environment = program === 'kubectl' ? kubectlEnvironment() : undefined;
  return runProcess(program, args, { checked: folder, input, environment, onStderr });
}

/** It starts in another folder than this process did. A user's default flags could change what it prints. */
function kubectlEnvironment(): Record<string, string | undefined> {
  const files = process.env.KUBECONFIG?.split(delimiter).map((file) => file && resolve(file));
  return { ...NO_DOWNLOADS, KUBECONFIG: files?.join(delimiter), KUBERC: 'off' };
}

export async function runOnCopy(
  program: string,
  args: readonly string[],
  files: ReadonlyMap<string, Uint8Array>,
  source?: CopySource,
): Promise<ProgramResult | undefined> {
  // Each asynchronous write would wait for a turn between two checks.
  const folder = mkdtempSync(join(parentForCopies(source?.root), 'mergelint-'));
  try {
    for (const inner of new Set([...files.keys()].map(dirname))) mkdirSync(join(folder, inner), { recursive: true });
    for (const [path, bytes] of files) writeFileSync(join(folder, path), bytes);
    // A disk of its own, since no editor reports changes to these files.
    const versionLine = source && findVersionLine(createDisk(), source.folder, program);
    if (versionLine) writeFileSync(join(folder, TOOL_VERSIONS), versionLine);
    return await runProcess(program, args, { checked: source?.root, workingFolder: folder, environment: NO_DOWNLOADS });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Some pipelines put `TMPDIR` inside the checkout, where a shim would find the repository's own configuration. */
function parentForCopies(root: string | undefined): string {
  const [temporary, home] = [normalize(realpathSync.native(tmpdir())), normalize(homedir())];
  return root !== undefined && isInside(root, dirname(temporary)) && !isInside(root, home) ? home : temporary;
}
