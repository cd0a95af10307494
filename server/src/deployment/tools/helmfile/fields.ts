import { quoted } from '../../../base/quote';
import { Dict, isNil, isScalar, List, type Value } from '../../../helm/go/value';
import { placeIn, stopAt, type Scope } from './scope';

type Shape = 'a list' | 'a mapping' | 'one value' | 'anything';
export type Fields = ReadonlyMap<string, Shape>;

function fieldsOf(names: Partial<Record<Shape, string>>): Fields {
  const shapes = Object.entries(names) as [Shape, string][];
  return new Map(shapes.flatMap(([shape, list]) => list.split(/\s+/).map((name) => [name, shape] as const)));
}

// These are the fields that helmfile 1.5 accepts, and a few of earlier versions.

export const STATE_FIELDS = fieldsOf({
  'a list': 'apiVersions bases helmfiles hooks releases repositories values',
  'a mapping': 'commonLabels environments helmDefaults missingFileHandlerConfig templates',
  'one value': `chart context helmBinary kubeContext kubeVersion kustomizeBinary lockFilePath missingFileHandler
    namespace`,
  anything: 'defaultInherit',
});

export const ENVIRONMENT_FIELDS = fieldsOf({
  'a list': 'secrets values',
  anything: 'kubeContext mergeStrategy missingFileHandler missingFileHandlerConfig',
});

export const RELEASE_FIELDS = fieldsOf({
  'a list': `apiVersions dependencies inherit jsonPatches secrets set setString setTemplate strategicMergePatches
    transformers values valuesTemplate`,
  'a mapping': 'labels',
  'one value': 'chart condition installed installedTemplate kubeVersion missingFileHandler name namespace version',
  anything: `adopt atomic cascade chartPath cleanupOnFail createNamespace deleteTimeout deleteWait description devel
    directory disableAutoDetectedKubeVersionForDiff disableOpenAPIValidation disableValidation
    disableValidationOnInstall enableDNS env force forceConflicts forceGoGetter forceNamespace historyMax hooks
    insecureSkipTLSVerify keyring kubeContext kubedogBurst kubedogQPS missingFileHandlerConfig needs plainHttp
    postRenderer postRendererArgs recreatePods reuseValues skipDeps skipKinds skipRefresh skipSchemaValidation
    suppressDiff suppressOutputLineRegex syncReleaseLabels takeOwnership tillerNamespace tillerless timeout
    trackFailOnError trackKinds trackLogs trackMode trackResources trackTimeout unitTests updateStrategy
    valuesPathPrefix verify verifyTemplate wait waitForJobs waitRetries waitTemplate`,
});

/** A misspelt or mistyped field reads as absent, so without this its release would pass for checked. Throws `Stop`. */
export function checkFields(scope: Scope, holder: Value, fields: Fields, noun: string): Dict {
  const refuse = (value: Value, reason: string): Error =>
    stopAt(scope, { at: placeIn(scope, value), kind: 'broken', reason });
  if (!(holder instanceof Dict)) throw refuse(holder, `helmfile expects ${noun} here, which is a mapping. Correct it.`);
  for (const { key, value } of holder.entries.values()) {
    const [shape, hidden] = [fields.get(key.value), scope.unknowns.recognize(value)];
    if (!shape) {
      const reason = `${quoted(key.value)} was not read: helmfile 1.5 has no such field in ${noun}. Correct its name or its indentation.`;
      scope.problems.push({ at: placeIn(scope, key), kind: 'out-of-reach', reason });
    } else if (!isNil(value) && !hasShape(value, shape)) {
      if (!hidden) throw refuse(key, `helmfile expects ${shape} under ${quoted(key.value)}. Correct it.`);
      scope.problems.push(hidden.gap);
    }
  }
  return holder;
}

function hasShape(value: Value, shape: Shape): boolean {
  if (shape === 'a list') return value instanceof List;
  return shape === 'a mapping' ? value instanceof Dict : shape === 'anything' || isScalar(value);
}
