import { dirname, join, resolve } from 'pathe';
import type { Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';

export interface Config extends Resource {
  readonly file: string;
}

/** An entry of `requires`. */
export interface Requirement {
  readonly by: Config;
  readonly node: YamlNode;
  /** None where they are not in this repository. */
  readonly configs: readonly Config[];
}

export function listRequirements({ files }: Context, all: readonly Config[]): Requirement[] {
  return all.flatMap((by) =>
    itemsAt(by.root, 'requires').map((node) => {
      const written = stringAt(node, 'path');
      const path = written ? resolve(dirname(by.file), written) : by.file;
      const file = files.kind(path) === 'folder' ? join(path, 'skaffold.yaml') : path;
      const names = itemsAt(node, 'configs').map((name) => stringAt(name));
      const isRemote = ['git', 'googleCloudStorage', 'googleCloudBuildRepoV2'].some((field) => fieldOf(node, field));
      const isMeant = (config: Config): boolean =>
        config.file === file && (names.length === 0 || names.includes(config.name));
      return { by, node, configs: isRemote ? [] : all.filter(isMeant) };
    }),
  );
}

/** The ways to run a config: plain, with each profile, and with those that another config turns on together. */
export function listProfileSets(config: Config, requirements: readonly Requirement[]): string[][] {
  const own = listProfileNames(config);
  const together = requirements
    .filter(({ configs }) => configs.includes(config))
    .flatMap(({ by, node }) =>
      [undefined, ...listProfileNames(by)].map((chosen) => {
        const isOn = (entry: YamlNode): boolean => {
          const causes = itemsAt(entry, 'activatedBy');
          return causes.length === 0 || causes.some((cause) => stringAt(cause) === chosen);
        };
        // A profile that is chosen on the command line is passed on to the required configs.
        const names = [
          ...itemsAt(node, 'activeProfiles')
            .filter(isOn)
            .map((entry) => stringAt(entry, 'name')),
          chosen,
        ];
        return [...new Set(names)].flatMap((name) => (name !== undefined && own.includes(name) ? name : []));
      }),
    );
  const sets = [[], ...own.map((name) => [name]), ...together];
  return [...new Map(sets.map((names) => [names.join(), names])).values()];
}

function listProfileNames({ root }: Config): string[] {
  return itemsAt(root, 'profiles').flatMap((profile) => stringAt(profile, 'name') ?? []);
}
