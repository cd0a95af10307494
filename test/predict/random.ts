export type Random = ReturnType<typeof seededRandom>;

/** A linear congruential generator, so that a seed gives the same changes everywhere. */
export function seededRandom(seed: number) {
  let state = BigInt(seed);
  const next = () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 32n) / 2 ** 32;
  };
  const below = (limit: number) => Math.floor(next() * limit);
  const chance = (probability: number) => next() < probability;
  return {
    below,
    chance,
    pick: <T>(...options: T[]): T => options[below(options.length)],
    /** For spreading into an object: the fields, or nothing. */
    maybe: <T>(probability: number, fields: T) => (chance(probability) ? fields : {}),
  };
}
