import { spend } from '../go/budget';
import { Failure } from '../go/failure';
import { int } from '../go/value';
import { fixed, integer, string, type Engine, type FunctionTable, type TemplateFunction } from './signature';

const DIGITS = '0123456789';
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

/** Stand-ins of the right form, which are the same in every render. */
export const randomFunctions: FunctionTable = {
  randAlphaNum: drawing(LETTERS + DIGITS),
  randAlpha: drawing(LETTERS),
  randNumeric: drawing(DIGITS),
  // Without punctuation, so that an unlucky draw cannot break a chart's YAML in every render.
  randAscii: drawing(LETTERS + DIGITS),
  randBytes: fixed([integer], (count, engine) => engine.randomBytes(Math.max(0, count)).toString('base64')),
  randInt: fixed([integer, integer], (low, high, engine) => {
    if (high <= low) throw new Failure('the range is empty');
    return int(low + (engine.randomBytes(6).readUIntBE(0, 6) % (high - low)));
  }),
  shuffle: fixed([string], (subject, engine) => {
    spend(subject.length);
    const ranks = engine.randomBytes(subject.length);
    const ranked = [...subject].map((character, index) => ({ character, rank: ranks[index] ?? 0 }));
    return ranked
      .sort((a, b) => a.rank - b.rank)
      .map(({ character }) => character)
      .join('');
  }),
  uuidv4: fixed([], (engine) =>
    engine
      .randomBytes(15)
      .toString('hex')
      .replace(/(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-a$4-'),
  ),
};

function drawing(alphabet: string): TemplateFunction {
  return fixed([integer], (count, engine) => draw(engine, alphabet, count));
}

function draw(engine: Engine, alphabet: string, count: number): string {
  return Buffer.from(
    engine.randomBytes(Math.max(0, count)).map((byte) => alphabet.charCodeAt(byte % alphabet.length)),
  ).toString();
}

/** In the form of a bcrypt hash. */
export function passwordHash(engine: Engine): string {
  return `$2a$10$${draw(engine, `./${LETTERS}${DIGITS}`, 53)}`;
}
