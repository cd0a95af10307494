import picocolors from 'picocolors';
import { inMegabytes, LIMITS } from '../base/limits';
import { UsageError } from '../base/problem';

export type Colors = ReturnType<typeof picocolors.createColors>;

/** The process that a command runs in. */
export interface Terminal {
  print(text: string): void;
  /** Writes to standard error. */
  warn(text: string): void;
  /** All of standard input. Throws `UsageError` past the file size limit. */
  read(): Promise<Uint8Array>;
  /** True where standard input is a keyboard. */
  readonly isInteractive: boolean;
  /** For standard output. */
  readonly colors: Colors;
  /** The width of standard output, where that is a terminal. */
  readonly screenWidth: number | undefined;
  /** The width of standard error, where that is a terminal which can redraw a line. */
  readonly statusWidth: number | undefined;
  readonly environment: Readonly<Record<string, string | undefined>>;
}

export function processTerminal(): Terminal {
  const { env } = process;
  const canDraw = (stream: NodeJS.WriteStream): boolean => stream.isTTY === true && env.TERM !== 'dumb';
  // Each stream is opened on first use, which leaves all three to the language server.
  const writeTo = (stream: NodeJS.WriteStream, text: string): void => {
    if (!watched.has(stream)) watched.add(stream.on('error', onWriteError));
    stream.write(text);
  };
  const watched = new Set<NodeJS.WriteStream>();
  let colors: Colors | undefined;
  return {
    print: (text) => writeTo(process.stdout, text),
    warn: (text) => writeTo(process.stderr, text),
    read: readStandardInput,
    get isInteractive() {
      return process.stdin.isTTY === true;
    },
    get colors() {
      const isForced = env.FORCE_COLOR ? !['0', 'false'].includes(env.FORCE_COLOR) : undefined;
      return (colors ??= picocolors.createColors(!env.NO_COLOR && (isForced ?? canDraw(process.stdout))));
    },
    get screenWidth() {
      return process.stdout.isTTY ? process.stdout.columns || 80 : undefined;
    },
    get statusWidth() {
      return canDraw(process.stderr) ? process.stderr.columns || 80 : undefined;
    },
    environment: env,
  };
}

/** A reader such as `head` may leave early. Any other loss of output must not pass as a result. */
function onWriteError({ code }: NodeJS.ErrnoException): void {
  if (code === 'EPIPE' || code === 'EOF') return;
  process.stderr.write(`mergelint: The output cannot be written (${code}).\n`, () => process.exit(2));
}

async function readStandardInput(): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LIMITS.fileBytes) {
      throw new UsageError(`Standard input is larger than the limit of ${inMegabytes(LIMITS.fileBytes)}.`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
