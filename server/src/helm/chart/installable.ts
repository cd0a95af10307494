import { UsageError } from '../../base/problem';
import { quoted } from '../../base/quote';
import { kubeVersionOf } from '../engine/capabilities';
import { parseVersion, satisfies } from '../go/version';
import type { HelmRequest } from '../request';
import { broken, Stop } from '../stop';
import { chartsIn, type Chart } from './load';
import { textAt } from './metadata';

const RELEASE_NAME = /^(?=.{1,53}$)[a-z\d]([-a-z\d]*[a-z\d])?(\.[a-z\d]([-a-z\d]*[a-z\d])?)*$/;

/** What Helm asks of a chart before it renders it. Throws `Stop` and `UsageError`. */
export function checkInstallable(chart: Chart, request: HelmRequest): void {
  const { metadata, absent } = chart;
  if (request.release !== undefined && !RELEASE_NAME.test(request.release)) {
    throw new UsageError('The release name is not valid. Use at most 53 lower-case letters, digits, dashes and dots.');
  }
  for (const { metadata } of chartsIn(chart)) {
    if (!parseVersion(metadata.version))
      throw broken(metadata.spanOf('version'), 'The chart needs a `version` such as 1.0.0.');
  }
  if (metadata.isLibrary)
    throw broken(metadata.spanOf('type'), 'A library chart has nothing to render. Render a chart that uses it.');
  if (absent[0]) {
    const reason = `Dependency ${quoted(absent[0].name)} is not under \`charts/\`. Run \`helm dependency build\`.`;
    throw new Stop({ kind: 'out-of-reach', at: absent[0].at, reason });
  }
  const [constraint, { text, version }] = [textAt(metadata.root, 'kubeVersion'), kubeVersionOf(request)];
  if (constraint && !satisfies(version, constraint)) {
    throw broken(
      metadata.spanOf('kubeVersion'),
      `The chart does not allow Kubernetes ${text}. Name a version that it allows.`,
    );
  }
}
