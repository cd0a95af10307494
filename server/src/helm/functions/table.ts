import { addressFunctions } from './addresses';
import { builtinFunctions } from './builtins';
import { cryptoFunctions } from './crypto';
import { dateFunctions } from './dates';
import { dictFunctions } from './dicts';
import { encodingFunctions } from './encodings';
import { formatFunctions } from './formats';
import { helmFunctions } from './helm';
import { listFunctions } from './lists';
import { logicFunctions } from './logic';
import { numberFunctions } from './numbers';
import { randomFunctions } from './random';
import { regexpFunctions } from './regexps';
import type { TemplateFunction } from './signature';
import { stringFunctions } from './strings';
import { versionFunctions } from './versions';
import { wordFunctions } from './words';

const FAMILIES = [
  addressFunctions,
  builtinFunctions,
  cryptoFunctions,
  dateFunctions,
  dictFunctions,
  encodingFunctions,
  formatFunctions,
  helmFunctions,
  listFunctions,
  logicFunctions,
  numberFunctions,
  randomFunctions,
  regexpFunctions,
  stringFunctions,
  versionFunctions,
  wordFunctions,
];

export const FUNCTIONS: ReadonlyMap<string, TemplateFunction> = new Map(FAMILIES.flatMap(Object.entries));
