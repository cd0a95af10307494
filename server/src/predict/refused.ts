import type { RefusalCause } from './change';
import type { ObjectPath } from './path';

/** Thrown where kubectl, Helm or the server would give up. The message reads on from the path, and holds no value. */
export class Refused extends Error {
  constructor(
    readonly fault: { readonly cause: RefusalCause; readonly path: ObjectPath; readonly key?: string },
    message: string,
  ) {
    super(message);
  }
}
