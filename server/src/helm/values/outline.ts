import { basename } from 'pathe';
import type { DocumentCache } from '../../syntax/yaml/documents';
import { pairsAt } from '../../syntax/yaml/tree';

/** What it takes to pair values with a chart. It goes by the text, since every file of a repository needs one. */
export interface Outline {
  /** The top-level keys of a file that may hold values, or those that a part of a chart reads. */
  readonly keys: readonly string[];
  /** The files that a part of a chart names, as globs. */
  readonly paths?: readonly string[];
  readonly readsFiles?: boolean;
}

/** Undefined for a manifest, and for JSON that does not say by its name that it holds values. */
export function outlineFile(documents: DocumentCache, file: string, text: string): Outline | undefined {
  if (file.includes('/templates/') && text.includes('{{')) return outlineTemplate(text);
  const name = basename(file);
  if (!/\.ya?ml$|values.*(?<!\.schema)\.json$/i.test(name)) return undefined;
  const [, indent = '', first] = /^(?!---|%)( *)([^\s#])/m.exec(text) ?? [];
  const keys = first === '{' ? listFlowKeys(documents, text) : listBlockKeys(text, indent.length);
  return keys && { keys, paths: name === 'values.yaml' ? listNamedFiles(text) : undefined };
}

function listFlowKeys(documents: DocumentCache, text: string): string[] | undefined {
  if (/^\s*\{\{/.test(text)) return undefined;
  return documents.parseStream(text).flatMap(({ document }) => pairsAt(document.root).map(({ name }) => name));
}

function listBlockKeys(text: string, indent: number): string[] | undefined {
  const keys = new Set<string>();
  for (const [, key = ''] of text.matchAll(new RegExp(`^ {${indent}}["']?([\\w.][\\w./-]*)["']? *:(?!\\S)`, 'gm'))) {
    if (keys.add(key).has('apiVersion') && keys.has('kind')) return undefined;
  }
  return [...keys];
}

function outlineTemplate(text: string): Outline {
  const keys = new Set(Array.from(text.matchAll(/\.Values(?:\.| ")([\w-]+)/g), ([, key = '']) => key));
  const readsFiles = text.includes('.Files');
  // A text may be a path, a format for one or the start of one. Away from `.Files`, a bare format is none of these.
  const globs = (readsFiles ? text.split('\n') : []).flatMap((line) =>
    Array.from(line.matchAll(/"([\w.*/%{},-]{1,200})"/g), ([, path = '']) =>
      path
        .replace(/%\w/g, '*')
        .replace(/\/$/, '/**')
        .replace(/(?<=\w[-_.])$/, '*'),
    ).filter((glob) => /\w/.test(glob) || line.includes('.Files')),
  );
  return { keys: [...keys], paths: [...new Set([...globs, ...listNamedFiles(text)])], readsFiles };
}

/** Not those in comments, which often point to examples of values. */
function listNamedFiles(text: string): string[] {
  const named = text.matchAll(/\.ya?ml\b(?<=([\w.*/-]{1,200}))(?<!#.{0,300})/g);
  return [...new Set(Array.from(named, ([, path = '']) => path))];
}
