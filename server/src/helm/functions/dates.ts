import { spend } from '../go/budget';
import { Failure } from '../go/failure';
import { formatDuration, formatTime, inZone, parseDuration, parseTime, utc, type Time } from '../go/time';
import { Dict, int, int64, Numeric, Struct, Text, type Value } from '../go/value';
import {
  any,
  fixed,
  integer,
  methodsOf,
  string,
  wrongType,
  type FunctionTable,
  type TemplateFunction,
} from './signature';

/** The stand-in for the present, so that two renders of one input are equal. */
const NOW = utc(Date.UTC(2026, 0, 1));
const ZERO_TIME = utc(Date.parse('0001-01-01T00:00:00Z'));
const STEPS_PER_ZONE = 200;

class TimeObject extends Struct {
  constructor(readonly time: Time) {
    super(
      { name: 'time.Time', methods: timeMethods(time) },
      new Dict(),
      formatTime(time, '2006-01-02 15:04:05.999999999 -0700 MST'),
    );
    spend(50);
  }
}

const dateInZone = fixed([string, anyTime, string], (layout, time, zone) => formatInZone(time, zone, layout));
const dateModify = fixed([string, timeOf], (change, time) => shifted(time, parseDuration(change) ?? 0));
const mustDateModify = fixed([string, timeOf], (change, time) =>
  shifted(time, parseDuration(change) ?? refuse('a duration')),
);

export const dateFunctions: FunctionTable = {
  now: fixed([], () => new TimeObject(NOW)),
  date: fixed([string, anyTime], (layout, time) => formatInZone(time, 'Local', layout)),
  htmlDate: fixed([anyTime], (time) => formatInZone(time, 'Local', '2006-01-02')),
  htmlDateInZone: fixed([anyTime, string], (time, zone) => formatInZone(time, zone, '2006-01-02')),
  dateInZone,
  dateModify,
  mustDateModify,
  date_in_zone: dateInZone,
  date_modify: dateModify,
  must_date_modify: mustDateModify,
  toDate: fixed([string, string], (layout, text) => new TimeObject(parseTime(layout, text) ?? ZERO_TIME)),
  mustToDate: fixed([string, string], (layout, text) => new TimeObject(parseTime(layout, text) ?? refuse('a date'))),
  unixEpoch: fixed([timeOf], (time) => String(unixSeconds(time))),
  ago: fixed([anyTime], (time) => formatDuration(unixSeconds(NOW) - unixSeconds(time))),
  duration: fixed([any], (seconds) => {
    const isCount =
      (seconds instanceof Text && /^-?\d+$/.test(seconds.value)) ||
      (seconds instanceof Numeric && seconds.type === 'int64');
    return formatDuration(isCount ? Number(seconds.value) : 0);
  }),
  durationRound: fixed([any], roundedDuration),
};

function refuse(what: string): never {
  throw new Failure(`${what} is not valid`);
}

function timeOf(value: Value): Time {
  if (!(value instanceof TimeObject)) throw wrongType('a time', value);
  return value.time;
}

/** An integer counts seconds, and any other value that is not a time means now. */
function anyTime(value: Value): Time {
  if (value instanceof TimeObject) return value.time;
  return value instanceof Numeric && value.type !== 'float64' ? utc(value.value * 1000) : NOW;
}

function unixSeconds({ milliseconds }: Time): number {
  return Math.floor(milliseconds / 1000);
}

function formatInZone(time: Time, zone: string, layout: string): string {
  spend(zone === 'Local' ? layout.length : STEPS_PER_ZONE + layout.length);
  return formatTime(inZone(time, zone), layout);
}

function shifted(time: Time, milliseconds: number): TimeObject {
  return new TimeObject({ ...time, milliseconds: time.milliseconds + milliseconds });
}

const SECONDS_IN = Object.entries({ y: 31_536_000, mo: 2_592_000, d: 86_400, h: 3600, m: 60, s: 1 });

function roundedDuration(value: Value): string {
  let milliseconds = value instanceof TimeObject ? NOW.milliseconds - value.time.milliseconds : 0;
  if (value instanceof Text) milliseconds = parseDuration(value.value) ?? 0;
  if (value instanceof Numeric && value.type === 'int64') milliseconds = value.value / 1e6;
  const seconds = Math.abs(milliseconds) / 1000;
  const [unit, size] = SECONDS_IN.find(([, size]) => seconds > size) ?? ['s', Infinity];
  return `${Math.floor(seconds / size)}${unit}`;
}

function timeMethods(time: Time): Struct['type']['methods'] {
  const field = (layout: string): TemplateFunction => fixed([], () => int(Number(formatTime(time, layout))));
  return methodsOf({
    Year: field('2006'),
    YearDay: field('002'),
    Day: field('2'),
    Hour: field('15'),
    Minute: field('4'),
    Second: field('5'),
    Month: fixed([], () => formatTime(time, 'January')),
    Weekday: fixed([], () => formatTime(time, 'Monday')),
    Format: fixed([string], (layout) => formatTime(time, layout)),
    String: fixed([], () => new TimeObject(time).text),
    MarshalText: fixed([], () => formatTime(time, '2006-01-02T15:04:05.999999999Z07:00')),
    Unix: fixed([], () => int64(unixSeconds(time))),
    UnixMilli: fixed([], () => int64(time.milliseconds)),
    UnixMicro: fixed([], () => int64(time.milliseconds * 1e3)),
    UnixNano: fixed([], () => int64(time.milliseconds * 1e6)),
    UTC: fixed([], () => new TimeObject(utc(time.milliseconds))),
    Local: fixed([], () => new TimeObject(utc(time.milliseconds))),
    IsZero: fixed([], () => time.milliseconds === ZERO_TIME.milliseconds),
    Before: fixed([timeOf], (other) => time.milliseconds < other.milliseconds),
    After: fixed([timeOf], (other) => time.milliseconds > other.milliseconds),
    Equal: fixed([timeOf], (other) => time.milliseconds === other.milliseconds),
    AddDate: fixed([integer, integer, integer], (years, months, days) => {
      const date = new Date(time.milliseconds);
      date.setUTCFullYear(date.getUTCFullYear() + years, date.getUTCMonth() + months, date.getUTCDate() + days);
      return shifted(time, date.getTime() - time.milliseconds);
    }),
  });
}
