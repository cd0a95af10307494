import { Ownership, type Origin } from '../../base/origin';
import { Dict, isScalar, List, Text, type ScalarGoValue, type Value } from '../go/value';
import { partsBetween, sameOccurrence, unindent } from './offsets';
import type { Guard, ParsedSource, Part, TemplateSite } from './source';

/** The actions and guards that a piece passed on its way out, outermost first. */
interface Trail {
  readonly actions: readonly TemplateSite[];
  readonly guards: readonly Guard[];
}

/** Something written in a file that went into a text. */
export interface TracedPiece {
  readonly origin: Origin;
  /** What is written there: the text itself if `isVerbatim`, else the value of a scalar. */
  readonly text: string;
  readonly isVerbatim: boolean;
  readonly trail: Trail;
}

/** Sources can be shared and chained without bound, so a search has only so many visits. */
interface PieceSearch {
  visitsLeft: number;
}

const NO_TRAIL: Trail = { actions: [], guards: [] };
const newSearch = (): PieceSearch => ({ visitsLeft: 1000 });

/** Where a scalar that was parsed from a text is written. */
export function pieceOfScalar(scalar: ParsedSource, value: string): TracedPiece | undefined {
  return traceScalar(newSearch(), scalar, value, NO_TRAIL);
}

/** Where a value, or the key that holds a collection, is written. */
export function pieceOfValue(value: ScalarGoValue | List | Dict): TracedPiece | undefined {
  return mostOwned(traceWhole(newSearch(), isScalar(value) ? value : new Text('', value.source), NO_TRAIL));
}

/** Where a span of a text, such as an action of a template, is written. */
export function originOfSite({ template, span }: TemplateSite): Origin | undefined {
  return traceSite(newSearch(), { template, span });
}

/** A span of a block string is exact. One of any other scalar is not. */
export function pieceOfSite({ template, span }: TemplateSite): TracedPiece | undefined {
  return mostOwned(trace(newSearch(), template, span.start, span.end, NO_TRAIL));
}

export function approximate(origin: Origin): Origin {
  return origin.precision === 'exact' ? { ...origin, precision: 'approximate' } : origin;
}

function traceSite(search: PieceSearch, { template, span }: TemplateSite): Origin | undefined {
  const origin = mostOwned(trace(search, template, span.start, span.end, NO_TRAIL))?.origin;
  return origin && approximate(origin);
}

/** Between equals, the text of a template wins over the constants that its functions were given. */
function mostOwned(pieces: readonly TracedPiece[]): TracedPiece | undefined {
  const rank = ({ origin, isVerbatim }: TracedPiece): number => origin.ownership + (isVerbatim ? 0.5 : 0);
  return pieces.reduce<TracedPiece | undefined>(
    (best, piece) => (best && rank(best) >= rank(piece) ? best : piece),
    undefined,
  );
}

function inexact(piece: TracedPiece): TracedPiece {
  return { ...piece, origin: approximate(piece.origin) };
}

/** A scalar is exact if one piece alone made it, and it says what that piece says. */
function traceScalar(search: PieceSearch, scalar: ParsedSource, value: string, trail: Trail): TracedPiece | undefined {
  const { base, start, end, style } = scalar;
  const squash = (text: string): string => text.replace(/\s+/g, '');
  let pieces = trace(search, base, start, end, trail);
  const hasOwnQuotes = pieces.length > 1 && (style === 'single' || style === 'double');
  if (hasOwnQuotes) pieces = trace(search, base, start + 1, end - 1, trail);
  const best = mostOwned(pieces);
  if (!best) return undefined;
  const isUnchanged = best.text === value || squash(best.text) === squash(base.value.slice(start, end));
  const isExact = pieces.length === 1 && isUnchanged && !(hasOwnQuotes && best.isVerbatim);
  return { ...(isExact ? best : inexact(best)), text: value, isVerbatim: false };
}

function traceWhole(search: PieceSearch, value: Value, trail: Trail): TracedPiece[] {
  if (search.visitsLeft-- < 0) return [];
  if (value instanceof List) return value.items.flatMap((item) => traceWhole(search, item, trail));
  if (value instanceof Dict)
    return [...value.entries.values()].flatMap((entry) => traceWhole(search, entry.value, trail));
  return isScalar(value) ? trace(search, value, 0, String(value.value).length, trail) : [];
}

function trace(search: PieceSearch, scalar: ScalarGoValue, start: number, end: number, trail: Trail): TracedPiece[] {
  const { source } = scalar;
  if (!source || search.visitsLeft-- < 0) return [];
  const whole = String(scalar.value);
  const isWhole = start === 0 && end === whole.length;
  switch (source.kind) {
    case 'file': {
      const { file, ownership } = source;
      const origin: Origin = { file, start, end, ownership, precision: 'exact' };
      return [{ origin, text: whole.slice(start, end), isVerbatim: true, trail }];
    }
    case 'supplied': {
      const inside = isWhole ? undefined : source.originInside?.({ start, end });
      if (inside) return [{ origin: inside, text: whole.slice(start, end), isVerbatim: true, trail }];
      const origin = source.origin();
      return origin ? [{ origin: isWhole ? origin : approximate(origin), text: whole, isVerbatim: false, trail }] : [];
    }
    case 'parsed': {
      const inside = isWhole ? undefined : traceInsideScalar(search, source, scalar, start, end, trail);
      const piece = inside ? undefined : traceScalar(search, source, whole, trail);
      return inside ?? (piece ? [isWhole ? piece : inexact(piece)] : []);
    }
    case 'joined':
      return partsBetween(source.parts, start, end).flatMap((part) => tracePart(search, part, start, end, trail));
    case 'indented': {
      const [from, to] = [unindent(source, start), unindent(source, end)];
      return from < to ? trace(search, source.base, from, to, trail) : [];
    }
    case 'computed':
      for (const input of isWhole ? [] : source.inputs) {
        if (!(input instanceof Text)) continue;
        const found = sameOccurrence(scalar, start, end, input, { start: 0, end: input.value.length });
        if (found !== undefined) return trace(search, input, found, found + end - start, trail);
      }
      return source.inputs.flatMap((input) => traceWhole(search, input, trail));
  }
}

/** Part of a string, such as a line of YAML that is held in a block scalar. */
function traceInsideScalar(
  search: PieceSearch,
  { base, style, ...written }: ParsedSource,
  scalar: ScalarGoValue,
  start: number,
  end: number,
  trail: Trail,
): TracedPiece[] | undefined {
  const content = style === 'block' ? Math.max(written.start, base.value.indexOf('\n', written.start)) : written.start;
  const found = sameOccurrence(scalar, start, end, base, { start: content, end: written.end });
  if (found === undefined) return undefined;
  const pieces = trace(search, base, found, found + end - start, trail);
  return style === 'block' ? pieces : pieces.map(inexact);
}

function tracePart(search: PieceSearch, part: Part, start: number, end: number, outer: Trail): TracedPiece[] {
  const { at, length, text, from, action, guard } = part;
  const guards = guard ? [...outer.guards, guard] : outer.guards;
  const trail = { actions: action ? [...outer.actions, action] : outer.actions, guards };
  const pieces = trace(search, text, from + Math.max(0, start - at), from + Math.min(length, end - at), trail);
  if (pieces.length > 0 || !action) return pieces;
  // What no file wrote, such as the release's name, comes from the action that printed it.
  const origin = traceSite(newSearch(), action);
  return origin ? [{ origin, text: '', isVerbatim: false, trail: { actions: outer.actions, guards } }] : [];
}

export function isInValuesFile({ ownership }: Origin): boolean {
  return ownership === Ownership.subchartDefaults || ownership >= Ownership.chartDefaults;
}
