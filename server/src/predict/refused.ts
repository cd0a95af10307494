import type { RefusalCause } from './change';
import type { ObjectPath } from './path';

interface Fault {
  readonly cause: RefusalCause;
  readonly path: ObjectPath;
  readonly key?: string;
  /** The fields that exclude each other. */
  readonly fields?: readonly ObjectPath[];
}

/** Thrown where kubectl, Helm or the server would give up. The message reads on from the path, and holds no value. */
export class Refused extends Error {
  constructor(
    readonly fault: Fault,
    message: string,
  ) {
    super(message);
  }
}
