import type { Problem } from '../../../base/problem';
import { unknownValue } from '../../../base/unknown';
import { spend } from '../../../helm/go/budget';
import { isTrue, Text, Unknown, type Value } from '../../../helm/go/value';

/**
 * While helmfile's YAML is still to be parsed, a stand-in has letters in the place of `${` and `}`, which would end a
 * flow mapping. Both spellings have one length, so offsets hold.
 */
const [OPEN, CLOSE] = ['\u1405\u1405', '\u140A'];
const TOKEN = new RegExp(`${OPEN}([\\w.-]+)${CLOSE}`, 'g');

/** A value that mergelint does not run, decrypt or read. */
export class HiddenValue extends Unknown {
  constructor(
    readonly name: string,
    readonly gap: Problem,
    /** What to take it for, such as the empty text for an environment variable. Without that, it counts as unset. */
    readonly guess: Value | 'set',
    isReversed: boolean,
    onGuess: () => void,
  ) {
    super(OPEN + name + CLOSE, (guess === 'set' || isTrue(guess)) !== isReversed, onGuess);
  }
}

/** Stands for all of them at once. */
const ALL_GUESSES = '*';
const MOST_GUESSES = 8;

/** The hidden values of one helmfile. */
export class Unknowns {
  /** Told where a template decides something by a hidden value. */
  onGuess: (gap: Problem) => void = () => undefined;
  private readonly byName = new Map<string, HiddenValue>();
  private readonly counts = new Map<string, number>();
  /** What is computed from a hidden value shares its gap, and goes by its name here. */
  private readonly sources = new Map<Problem, string>();
  private readonly guessed = new Set<Problem>();

  /** `reversed` is one of `listGuesses`, which conditions then take the other way. */
  constructor(private readonly reversed?: string) {}

  /** It equals the others of its name. */
  named(name: string, gap: Problem, guess?: Value | 'set'): HiddenValue {
    spend(10);
    if (!this.sources.has(gap)) this.sources.set(gap, name);
    const isReversed = this.reversed === ALL_GUESSES || this.reversed === this.sources.get(gap);
    const hidden = new HiddenValue(name.replace(/[^\w.-]/g, '_'), gap, guess, isReversed, () => {
      this.guessed.add(gap);
      this.onGuess(gap);
    });
    this.byName.set(hidden.name, hidden);
    return hidden;
  }

  /** It equals no other. */
  unique(name: string, gap: Problem, guess?: Value | 'set'): HiddenValue {
    const stem = name.replace(/[^\w.]/g, '_').slice(0, 60);
    const count = (this.counts.get(stem) ?? 0) + 1;
    this.counts.set(stem, count);
    return this.named(count === 1 ? stem : `${stem}-${count}`, gap, guess);
  }

  /** Of the hidden values with these gaps, the names of those by which a template has decided something. */
  listGuesses(gaps: readonly Problem[]): string[] {
    const names = [...new Set(gaps.flatMap((gap) => (this.guessed.has(gap) ? this.sources.get(gap)! : [])))];
    return names.length > 0 ? [...names.slice(0, MOST_GUESSES), ALL_GUESSES] : names;
  }

  /** Those that were printed into a text. */
  findIn(text: string): HiddenValue[] {
    return text.includes(OPEN) ? [...text.matchAll(TOKEN)].flatMap(([, name = '']) => this.byName.get(name) ?? []) : [];
  }

  /** A text that holds a hidden value is hidden itself. */
  recognize(value: Value): HiddenValue | undefined {
    if (value instanceof HiddenValue) return value;
    const [first] = value instanceof Text ? this.findIn(value.value) : [];
    return first && first.value !== (value as Text).value ? this.unique(first.name, first.gap, 'set') : first;
  }

  /** The text with its stand-ins as the rest of mergelint spells them. */
  spell(text: string): string {
    return text.replace(TOKEN, (token, name: string) => (this.byName.has(name) ? unknownValue(name) : token));
  }

  spellIn(problem: Problem): Problem {
    return { ...problem, reason: this.spell(problem.reason) };
  }
}
