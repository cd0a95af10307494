import { Failure } from '../go/failure';
import { Dict, isNil, StandIn, Text } from '../go/value';
import { withoutValues } from '../trace/redact';
import { any, dict, fixed, string, text, type FunctionTable } from './signature';

const LONGEST_MESSAGE = 300;

export const helmFunctions: FunctionTable = {
  // Not through `fixed`, whose frames would fill the stack before the limit on depth is reached.
  include(args, engine) {
    if (args.length !== 2) throw new Failure('a name and a context are needed');
    return engine.include(string(args[0]), args[1] ?? undefined);
  },
  tpl: fixed([text, dict], (template, dot, engine) => engine.tpl(template, dot)),
  required: fixed([text, any], (message, value, engine) => {
    if (!isNil(value) && !(value instanceof Text && value.value === '')) return value;
    engine.assume(new Failure(messageOf(message), 'required'));
    return new StandIn(engine.nextSerial());
  }),
  fail: fixed([text], (message) => {
    throw new Failure(messageOf(message), 'refusal');
  }),
  // There is no cluster and no network, as in `helm template`.
  lookup: fixed([string, string, string, string], () => new Dict()),
  getHostByName: fixed([string], () => ''),
};

function messageOf(message: Text): string {
  const line = withoutValues(message)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return `"${line.length > LONGEST_MESSAGE ? `${line.slice(0, LONGEST_MESSAGE)}…` : line}"`;
}
