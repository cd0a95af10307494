/** What stops a template. Its message is a clause in lower case that quotes no value. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly kind: 'error' | 'syntax' | 'refusal' | 'required' | 'undefined-template' | 'outside' | 'limit' = 'error',
  ) {
    // A search of every branch meets thousands, and most of the cost of each would be its stack trace.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
  }
}
