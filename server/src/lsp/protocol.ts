// What mergelint adds to LSP. The VS Code client shares this file, and docs/other-editors.md describes it.
import type { Location } from 'vscode-languageserver';
import type { DeploymentRow } from '../ide/deployments';

/** The scheme of the read-only documents that `workspace/textDocumentContent` serves. */
export const PREVIEW_SCHEME = 'mergelint';

export const Method = {
  /** Request to the server: `TextDocumentIdentifier` to `FileStatus`, or null for a document that is not open. */
  status: 'mergelint/status',
  /** Request to the server: `{ text }` to `{ codes, markdown }`, or null. */
  explain: 'mergelint/explain',
  /** Request to the server: no parameters to `ShownDeployment[]`. */
  deployments: 'mergelint/deployments',
  /** Request to the server: `TextDocumentIdentifier` to `OfferedChart[]`, or null for a file that cannot be paired. */
  charts: 'mergelint/charts',
  /** Notification to the client, with no parameters. */
  statusChanged: 'mergelint/statusChanged',
  /** Notification to the client: `{ text }`. */
  copy: 'mergelint/copy',
  /** Notification to the client: `Diff`. */
  showDiff: 'mergelint/showDiff',
  /** Notification to the client: `{ locations }`. */
  showPlaces: 'mergelint/showPlaces',
} as const;

/** For `workspace/executeCommand`. */
export const ServerCommand = {
  openRender: 'mergelint.openRender',
  openDeploy: 'mergelint.openDeploy',
  openChanges: 'mergelint.openChanges',
  addStack: 'mergelint.addStack',
  fetch: 'mergelint.fetch',
  checkCluster: 'mergelint.checkCluster',
  copyRollout: 'mergelint.copyRollout',
  tellRollout: 'mergelint.tellRollout',
} as const;

/** Under `experimental.mergelint` of a client's capabilities: the notifications that it handles. */
export interface ClientExtensions {
  readonly statusChanged?: boolean;
  readonly copy?: boolean;
  readonly showDiff?: boolean;
  readonly showPlaces?: boolean;
}

/** The `data` of a diagnostic. */
export interface DiagnosticData {
  /** True where a schema validator would report the same key. */
  readonly isSchemaError?: boolean;
}

export interface Diff {
  readonly left: string;
  readonly right: string;
  readonly title: string;
}

export interface ShownDeployment extends Omit<DeploymentRow, 'at'> {
  readonly location: Location;
}

export type { ChartChoice, OfferedChart } from '../ide/pair-values';
export type { FileStatus } from '../ide/status';
