import * as v from 'valibot';
import { printable } from '../base/quote';
import { settingsSchema, validateSettings, type Settings } from './schema';

const editorOnly = v.object({
  baseline: v.optional(v.string(), 'auto'),
  scope: v.optional(v.picklist(['workspace', 'openFiles']), 'workspace'),
  values: v.optional(v.record(v.string(), v.array(v.string())), {}),
  allowHosts: v.optional(v.array(v.string()), []),
  onlyAllowedHosts: v.optional(v.boolean(), false),
  mirrors: v.optional(v.array(v.string()), []),
});

/** As the flags of `fetch`. */
export interface NetworkSettings {
  readonly allowHosts: readonly string[];
  readonly onlyAllowedHosts: boolean;
  readonly mirrors: readonly string[];
}

/** What stands under `mergelint.*` for one workspace folder. */
export interface EditorSettings extends NetworkSettings {
  /** Those that `.mergelint.yaml` has too. */
  readonly shared: Settings;
  /** The git revision that counts as deployed, `auto` for `HEAD` and the default branch, or empty for none. */
  readonly baseline: string;
  readonly scope: 'workspace' | 'openFiles';
  /** For a chart folder, the values files to preview it with. */
  readonly values: Readonly<Record<string, readonly string[]>>;
  /** A sentence for each setting that is invalid, and was left at its default. */
  readonly faults: readonly string[];
}

/** Editors send every key, with an empty value for one that is not set, and keys of their own such as `trace`. */
export function readEditorSettings(sent: unknown): EditorSettings {
  const stated = Object.entries(withoutEmpty(sent) ?? {});
  const faults: string[] = [];
  const shared = stated.filter(([name, value]) => {
    const result = Object.hasOwn(settingsSchema.entries, name) && validateSettings({ [name]: value });
    if (result && 'fault' in result) faults.push(printable(result.fault.message.replace(/^`/, '`mergelint.')));
    return result && 'settings' in result;
  });
  const own = Object.entries(sent ?? {}).filter(([name, value]) => {
    const isValid = value === null || v.is(editorOnly, { [name]: value });
    if (!isValid) faults.push(`\`mergelint.${name}\` has a value that is not allowed.`);
    return isValid && value !== null;
  });
  return { shared: Object.fromEntries(shared), ...v.parse(editorOnly, Object.fromEntries(own)), faults };
}

function withoutEmpty(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    return value === '' || value === null ? undefined : value;
  const entries = Object.entries(value).map(([name, inner]) => [name, withoutEmpty(inner)]);
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}
