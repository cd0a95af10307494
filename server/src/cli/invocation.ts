import { createHost } from '../host/host';
import type { Selection } from './selection';
import { createService, type Service } from './service';
import { decodeText } from '../base/encoding';
import type { Host } from '../base/host';
import { displayPath } from '../base/display-path';
import type { Terminal } from './terminal';

/** What every command works with. */
export interface Invocation {
  readonly terminal: Terminal;
  readonly host: Host;
  readonly service: Service;
  /** A path as output shows it: from the working folder, with forward slashes. */
  pathOf(file: string): string;
}

export function invocationIn(terminal: Terminal, host = createHost()): Invocation {
  // One file can have thousands of findings.
  const paths = new Map<string, string>();
  const pathOf = (file: string): string => {
    const path = paths.get(file) ?? displayPath(host.workingFolder, file);
    paths.set(file, path);
    return path;
  };
  return { terminal, host, service: createService(host), pathOf };
}

/** The flags that say what to look at, and how it is deployed. */
export interface SelectionFlags extends Pick<
  Selection,
  'set' | 'since' | 'deployedWith' | 'accepted' | 'forceExclude'
> {
  readonly values?: readonly string[];
  readonly deploy?: Selection['method'];
}

export const STANDARD_INPUT_ARGUMENT = '-';

export async function selectionOf(
  terminal: Terminal,
  paths: readonly string[],
  { values, set, since, deploy, deployedWith, accepted, forceExclude }: SelectionFlags,
): Promise<Selection> {
  return {
    paths: paths.length === 0 ? ['.'] : paths.filter((path) => path !== STANDARD_INPUT_ARGUMENT),
    input: paths.includes(STANDARD_INPUT_ARGUMENT) ? decodeText(await terminal.read()) : undefined,
    valuesFiles: values,
    set,
    since,
    method: deploy,
    deployedWith,
    accepted,
    forceExclude,
  };
}
