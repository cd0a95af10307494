import { deepEqual } from '../go/data';
import { isTrue, kindOf, Text, typeOf } from '../go/value';
import { any, boolean, fixed, string, variadic, type FunctionTable } from './signature';

export const logicFunctions: FunctionTable = {
  default: variadic([any], any, (fallback, [given]) => (isTrue(given) ? given : fallback)),
  empty: fixed([any], (value) => !isTrue(value)),
  coalesce: variadic([], any, (values) => values.find(isTrue)),
  all: variadic([], any, (values) => values.every(isTrue)),
  any: variadic([], any, (values) => values.some(isTrue)),
  ternary: fixed([any, any, boolean], (ifTrue, ifFalse, condition) => (condition ? ifTrue : ifFalse)),
  deepEqual: fixed([any, any], (left, right) => deepEqual(left, right)),
  typeOf: fixed([any], (value) => new Text(typeOf(value))),
  typeIs: fixed([string, any], (name, value) => typeOf(value) === name),
  typeIsLike: fixed([string, any], (name, value) => [name, `*${name}`].includes(typeOf(value))),
  kindOf: fixed([any], (value) => new Text(kindOf(value))),
  kindIs: fixed([string, any], (name, value) => kindOf(value) === name),
};
