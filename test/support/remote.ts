import { stringify } from 'yaml';
import { createHost } from '../../server/src/host/host';
import { chartFiles } from './archives';
import { entriesFrom } from './declarations';
import { makeFolder } from './folder';
import { container, env } from './manifests';

/** A host with an empty cache of its own, and none of Helm's. */
export function hostWithCache(cacheFolder = makeFolder(), helm = makeFolder()) {
  const helmFolders = {
    repository: `${helm}/repository`,
    content: `${helm}/content`,
    repositoriesFile: `${helm}/repositories.yaml`,
  };
  return { ...createHost(), cacheFolder, helmFolders };
}

/** A chart that sets these variables itself, and then `env` from its values. */
export function shopChart(version: string, own: string[], files = {}, name = 'shop') {
  return chartFiles(name, version, {
    'values.yaml': 'env: []\n',
    'templates/app.yaml': container(env(...own.map((variable) => `${variable}=1`)) + entriesFrom('env')),
    ...files,
  });
}

/** An Application of a chart. Its version is on line 9, and the name of its first variable on line 13. */
export function shopApplication(repoURL: string, targetRevision: string, variables: string[] = [], helm = {}) {
  const valuesObject = { env: variables.map((name) => ({ name, value: '2' })) };
  return stringify({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'shop' },
    spec: { source: { repoURL, chart: 'shop', targetRevision, helm: { valuesObject, ...helm } } },
  });
}

/** `file:line code key` for each finding of a JSON report. */
export function marks({ findings }) {
  return findings.map(({ file, line, code, key }) => [`${file}:${line}`, code, key ?? []].flat().join(' '));
}
