import { holdsUnknown } from '../../../../base/unknown';
import { printed } from '../../../../helm/go/format';
import { isScalar, type Dict, type Value } from '../../../../helm/go/value';
import { dictIn, itemsIn, textIn } from '../../value-fields';
import { lookUp } from './parameters';

/** Whether a generator's label selector keeps an element. An unknown value may be any. */
export function maySelect(selector: Value, parameters: Dict): boolean {
  const meets = (key: string, operator: string, values: readonly Value[]): boolean => {
    const found = lookUp(parameters, key);
    const own = isScalar(found) ? printed(found).value : undefined;
    const wanted = values.map((value) => textIn(value));
    if ([own ?? '', ...wanted].some(holdsUnknown)) return true;
    if (operator === 'Exists' || operator === 'DoesNotExist') return (own !== undefined) === (operator === 'Exists');
    return (own !== undefined && wanted.includes(own)) === (operator !== 'NotIn');
  };
  return (
    [...dictIn(selector, 'matchLabels').entries].every(([key, { value }]) => meets(key, 'In', [value])) &&
    itemsIn(selector, 'matchExpressions').every((each) =>
      meets(textIn(each, 'key'), textIn(each, 'operator'), itemsIn(each, 'values')),
    )
  );
}
