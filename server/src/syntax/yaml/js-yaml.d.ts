// The little of js-yaml that placeless.ts uses.
declare module 'js-yaml' {
  export class Type {
    constructor(tag: string, options: { kind: 'scalar'; construct(source: string | null): unknown });
  }
  export interface Schema {
    extend(types: { implicit: Type[] }): Schema;
  }
  export const FAILSAFE_SCHEMA: Schema;
  export function load(text: string, options: { schema: Schema }): unknown;
}
