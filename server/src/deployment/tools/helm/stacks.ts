import { basename, join, resolve } from 'pathe';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import { startOfFile } from '../../../base/span';
import { locateChart } from '../../../remote/locate-chart';
import { BadSettings, readSettingsFile, type PlacedSettings, type SettingsFile } from '../../../settings/file';
import { SETTINGS_FILE } from '../../../settings/schema';
import type { Context } from '../../context';
import type { Declaration } from '../../deployment';
import { declaredValues } from '../../values';
import { otherVersion } from '../chart-location';

/** The releases under `stacks`, in each `.mergelint.yaml` and in the editor's settings. */
export function findStacks(context: Context): Declaration[] {
  const { documents, files, inventory, editorSettings } = context;
  const written = inventory.listFiles(context).flatMap((file) => {
    try {
      return file.endsWith(`/${SETTINGS_FILE}`) ? readSettingsFile(documents, files, file) : [];
    } catch (error) {
      // It is reported by each check that these settings apply to.
      if (error instanceof BadSettings) return [];
      throw error;
    }
  });
  return [
    ...written.flatMap((file) => declareStacks(context, file, file)),
    ...(editorSettings ? declareStacks(context, editorSettings) : []),
  ];
}

function declareStacks(context: Context, { settings, folder }: PlacedSettings, file?: SettingsFile): Declaration[] {
  return (settings.stacks ?? []).map(({ chart: reference, version, values = [], set = [], ...release }, index) => {
    const valuesFiles = values.map((path) => resolve(folder, path));
    const namedAt =
      file?.placeOf(['stacks', index, 'chart']) ?? startOfFile(valuesFiles.at(-1) ?? join(folder, SETTINGS_FILE));
    const located = locateChart(context, { chart: reference, version, folder });
    const mismatch = located === undefined ? undefined : otherVersion(context, located, version, namedAt);
    const notHere: Problem = {
      at: namedAt,
      kind: 'out-of-reach',
      need: 'chart',
      reason:
        `Chart ${quoted(basename(reference))} is not a folder or archive here, nor in Helm's cache, so its values were ` +
        'checked only for repeats within one list. Download it with `helm pull`, and name the archive.',
    };
    const name = release.release ?? basename(reference);
    const chart = mismatch ? undefined : located;
    return {
      name,
      localId: [release.namespace ?? [], name, values.at(-1) ?? []].flat().join('/'),
      tool: 'helm',
      declaredAt: file?.placeOf(['stacks', index]) ?? namedAt,
      source: { kind: 'chart', chart, namedAt, values: declaredValues({ valuesFiles, set }), release },
      transforms: [],
      deploy: { tool: 'helm' },
      basis: 'declared',
      problems: chart === undefined ? [mismatch ?? notHere] : [],
    };
  });
}
