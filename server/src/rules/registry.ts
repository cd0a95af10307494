import type { RuleCode } from '../base/codes';
import { deployDiverges } from './deploy-diverges';
import { deployRejected } from './deploy-rejected';
import { duplicateContainerPort } from './duplicate-container-port';
import { duplicateEntry } from './duplicate-entry';
import { duplicateEnv } from './duplicate-env';
import { duplicateMappingKey } from './duplicate-mapping-key';
import { duplicateObject } from './duplicate-object';
import { duplicatePortName } from './duplicate-port-name';
import { duplicateServicePort } from './duplicate-service-port';
import { duplicateWhenEnabled } from './duplicate-when-enabled';
import { entryMissing } from './entry-missing';
import { envExtendsItself } from './env-extends-itself';
import { exclusiveFields } from './exclusive-fields';
import { keyBeforeMerge } from './key-before-merge';
import { notChecked } from './not-checked';
import { overlayDiverges } from './overlay-diverges';
import { portConflict } from './port-conflict';
import type { Rule } from './rule';
import { sharedMergeKey } from './shared-merge-key';
import { unknownField } from './unknown-field';
import { unnamedServicePort } from './unnamed-service-port';
import { unreadValue } from './unread-value';

export const RULES: Readonly<Record<RuleCode, Rule>> = {
  'duplicate-env': duplicateEnv,
  'env-extends-itself': envExtendsItself,
  'duplicate-container-port': duplicateContainerPort,
  'duplicate-service-port': duplicateServicePort,
  'shared-merge-key': sharedMergeKey,
  'duplicate-port-name': duplicatePortName,
  'port-conflict': portConflict,
  'unnamed-service-port': unnamedServicePort,
  'duplicate-entry': duplicateEntry,
  'duplicate-mapping-key': duplicateMappingKey,
  'key-before-merge': keyBeforeMerge,
  'exclusive-fields': exclusiveFields,
  'duplicate-object': duplicateObject,
  'unknown-field': unknownField,
  'unread-value': unreadValue,
  'deploy-diverges': deployDiverges,
  'deploy-rejected': deployRejected,
  'entry-missing': entryMissing,
  'overlay-diverges': overlayDiverges,
  'duplicate-when-enabled': duplicateWhenEnabled,
  'not-checked': notChecked,
};
