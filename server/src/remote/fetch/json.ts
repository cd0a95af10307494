import * as v from 'valibot';

/** Undefined where the text is not JSON of that shape. */
export function parseJson<Shape>(schema: v.GenericSchema<unknown, Shape>, json: string | undefined): Shape | undefined {
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), json);
  return result.success ? result.output : undefined;
}
