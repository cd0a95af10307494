/** Ends the download of one source. Its message is one or two sentences, and holds no login, token or query. */
export class FetchFailure extends Error {
  constructor(
    message: string,
    /** The system's code, where a connection failed. */
    readonly code?: string,
  ) {
    super(message);
  }
}

/** The code of an error of the system, such as `ECONNREFUSED`. Its message may hold a URL, so it is never shown. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
