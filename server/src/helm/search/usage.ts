import { idOfPath, type ValuesPath, type Setting } from './terms';

/** What the templates do with one value, which tells what kind of value it is meant to be. */
interface Use {
  /** The fields or the item that they read from it. */
  readonly steps: Set<string | number>;
  /** The functions that they pass it to. */
  readonly functions: Set<string>;
  /** The strings that they compare it with. */
  readonly alternatives: Set<string>;
}

const STAND_IN_PREFIX = 'my-';

/** Whether a key or an argument holds a text that the search made up. */
export function hasStandIn(text: string): boolean {
  return /(?<![a-z])my[-_]/i.test(text);
}

/** The settings that the templates have been seen to read. There is one term for each path. */
export class Usage {
  private readonly byPath = new Map<string, Use & { setting: Setting }>();
  private readonly standInOwners = new Map<string, string>();

  of(path: ValuesPath): Use & { setting: Setting } {
    const id = idOfPath(path);
    let use = this.byPath.get(id);
    if (!use) {
      use = { setting: { kind: 'setting', path }, steps: new Set(), functions: new Set(), alternatives: new Set() };
      this.byPath.set(id, use);
    }
    return use;
  }

  /** A text that no other value gets, so that two values never collide just because both were made up. */
  standInFor(path: ValuesPath): string {
    const names = path.filter((step) => typeof step === 'string' && !step.startsWith(STAND_IN_PREFIX));
    const stem =
      STAND_IN_PREFIX +
      names
        .slice(-2)
        .join('-')
        .toLowerCase()
        .replace(/[^a-z\d]+/g, '-');
    const id = idOfPath(path);
    for (let number = 1; ; number++) {
      const text = number === 1 ? stem : `${stem}-${number}`;
      if (!this.standInOwners.has(text)) this.standInOwners.set(text, id);
      if (this.standInOwners.get(text) === id) return text;
    }
  }

  read({ path }: Setting, step: string | number): Setting {
    this.of(path).steps.add(step);
    return this.of([...path, step]).setting;
  }
}
