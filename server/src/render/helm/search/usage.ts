import { idOfPath, type Path, type Setting } from './terms';

/** What the templates do with one value, which tells what kind of value it is meant to be. */
export interface Use {
  /** The fields or the item that they read from it. */
  readonly steps: Set<string | number>;
  /** The functions that they pass it to. */
  readonly functions: Set<string>;
  /** The strings that they compare it with. */
  readonly alternatives: Set<string>;
}

/** The settings that the templates have been seen to read. There is one term for each path. */
export class Usage {
  private readonly byPath = new Map<string, Use & { setting: Setting }>();

  of(path: Path): Use & { setting: Setting } {
    const id = idOfPath(path);
    let use = this.byPath.get(id);
    if (!use) {
      use = { setting: { kind: 'setting', path }, steps: new Set(), functions: new Set(), alternatives: new Set() };
      this.byPath.set(id, use);
    }
    return use;
  }

  read({ path }: Setting, step: string | number): Setting {
    this.of(path).steps.add(step);
    return this.of([...path, step]).setting;
  }
}
