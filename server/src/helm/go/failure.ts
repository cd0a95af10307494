/** What stops a template. Its message is a clause in lower case that quotes no value. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly kind: 'error' | 'syntax' | 'refusal' | 'required' | 'undefined-template' | 'outside' | 'limit' = 'error',
  ) {
    super(message);
  }
}
