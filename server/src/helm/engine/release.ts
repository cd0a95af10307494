import { Bool, dictOf, int, Text, type Dict } from '../go/value';
import type { HelmRequest } from '../request';

export interface ReleaseObject {
  /** `.Release`. */
  readonly fields: Dict;
  /** How often `IsInstall` or `IsUpgrade` was read, by name or by printing or copying the whole map. */
  upgradeReads(): number;
}

export function createReleaseObject(request: HelmRequest): ReleaseObject {
  const { release = 'release-name', namespace = 'default', isUpgrade = false } = request;
  // `helm template --is-upgrade` leaves the revision at 1.
  const fields = dictOf({ Name: release, Namespace: namespace, Service: 'Helm', Revision: int(1) });
  let reads = 0;
  for (const [name, state] of Object.entries({ IsInstall: new Bool(!isUpgrade), IsUpgrade: new Bool(isUpgrade) })) {
    fields.entries.set(name, {
      key: new Text(name),
      get value() {
        reads++;
        return state;
      },
    });
  }
  return { fields, upgradeReads: () => reads };
}
