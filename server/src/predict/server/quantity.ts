import type { Data } from '../../kube/data';

const BINARY = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const DECIMAL = ['m', '', 'k', 'M', 'G', 'T', 'P', 'E'];

/** A quantity as the server spells it: a whole number of the largest unit that fits. Anything else is left alone. */
export function canonicalQuantity(quantity: Data): Data {
  const [, whole, fraction = '', unit = ''] =
    /^(\d{1,19})(?:\.(\d{1,9}))?([a-zA-Z]{0,2})$/.exec(typeof quantity === 'object' ? '' : String(quantity)) ?? [];
  const [units, step] = unit.endsWith('i') ? [BINARY, 1024n] : [DECIMAL, 1000n];
  if (whole === undefined || !units.includes(unit)) return quantity;
  const scaled = BigInt(whole + fraction) * step ** BigInt(units.indexOf(unit));
  const divisor = 10n ** BigInt(fraction.length);
  if (scaled === 0n) return '0';
  if (scaled % divisor !== 0n) return quantity;
  let [amount, rank] = [scaled / divisor, 0];
  for (; amount % step === 0n && rank < units.length - 1; rank++) amount /= step;
  return `${amount}${units[rank]}`;
}
