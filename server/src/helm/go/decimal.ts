// Sprig computes with floats as the decimals that they print as, so `addf 0.1 0.2` is 0.3.
import { spend } from './budget';
import { Failure } from './failure';

const QUOTIENT_PLACES = 16;

export function add(left: number, right: number): number {
  const [a, b, exponent] = aligned(left, right);
  return Number(`${a + b}e${exponent}`);
}

export function multiply(left: number, right: number): number {
  const [a, b, exponent] = aligned(left, right);
  return Number(`${a * b}e${2 * exponent}`);
}

export function divide(left: number, right: number): number {
  const [a, b] = aligned(Math.abs(left), Math.abs(right));
  const rounded = (2n * a * 10n ** BigInt(QUOTIENT_PLACES) + b) / (2n * b);
  return Math.sign(left) * Math.sign(right) * Number(`${rounded}e-${QUOTIENT_PLACES}`);
}

/** Two numbers as whole multiples of one power of ten. */
function aligned(left: number, right: number): [bigint, bigint, exponent: number] {
  spend(10);
  const [a, b] = [split(left), split(right)];
  const exponent = Math.min(a.exponent, b.exponent);
  return [a.digits * 10n ** BigInt(a.exponent - exponent), b.digits * 10n ** BigInt(b.exponent - exponent), exponent];
}

function split(value: number): { digits: bigint; exponent: number } {
  const [, whole, fraction = '', power] = /^(-?\d)\.?(\d*)e(.+)$/.exec(value.toExponential()) ?? [];
  if (whole === undefined) throw new Failure('a number is not finite');
  return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
}
