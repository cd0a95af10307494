/** An instant, and the zone in which it is shown. */
export interface Time {
  readonly milliseconds: number;
  readonly offsetMinutes: number;
  readonly zone: string;
}

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** The fields of Go's reference time, which a layout is written in. */
const LAYOUT_FIELD =
  /January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|002|0[1-6]|15|_2(?!006)|[1-5]|PM|pm|[-Z]07(?::?00)?|[.,](?:0+|9+)(?!\d)/g;

export function utc(milliseconds: number): Time {
  return { milliseconds, offsetMinutes: 0, zone: 'UTC' };
}

/** UTC if the zone is unknown. The machine's own zone counts as UTC too, so that a chart checks the same everywhere. */
export function inZone({ milliseconds }: Time, timeZone: string): Time {
  if (timeZone === 'UTC' || timeZone === 'Local') return utc(milliseconds);
  try {
    const nameOf = (timeZoneName: 'short' | 'longOffset'): string =>
      new Intl.DateTimeFormat('en', { timeZone, timeZoneName }).formatToParts(milliseconds).at(-1)?.value ?? '';
    return { milliseconds, offsetMinutes: parseOffset(nameOf('longOffset')), zone: nameOf('short') };
  } catch {
    return utc(milliseconds);
  }
}

function parseOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /([-+])(\d\d):?(\d\d)?/.exec(text) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

export function formatTime(time: Time, layout: string): string {
  const local = new Date(time.milliseconds + time.offsetMinutes * 60_000);
  const [year, month, day, hour] = [
    local.getUTCFullYear(),
    local.getUTCMonth(),
    local.getUTCDate(),
    local.getUTCHours(),
  ];
  const numbers = [month + 1, day, hour % 12 || 12, local.getUTCMinutes(), local.getUTCSeconds(), year % 100];
  const padded = (value: number | undefined, width: number): string => String(value).padStart(width, '0');
  return layout.replace(LAYOUT_FIELD, (field) => {
    if (/^0?[1-6]$/.test(field)) return padded(numbers[Number(field) - 1], field.length);
    if (field.startsWith('Jan')) return MONTHS[month]?.slice(0, field === 'Jan' ? 3 : undefined) ?? '';
    if (field.startsWith('Mon')) return DAYS[local.getUTCDay()]?.slice(0, field === 'Mon' ? 3 : undefined) ?? '';
    if (/^[-Z]/.test(field)) return formatOffset(time.offsetMinutes, field);
    if (/^[.,]/.test(field)) {
      const fraction = (field.charAt(0) + padded(local.getUTCMilliseconds(), 3))
        .padEnd(field.length, '0')
        .slice(0, field.length);
      return field.endsWith('9') ? fraction.replace(/[.,]?0*$/, '') : fraction;
    }
    const dayOfYear = Math.floor((local.getTime() - Date.UTC(year, 0, 0)) / 86_400_000);
    const half = hour < 12 ? 'AM' : 'PM';
    const others = {
      MST: time.zone,
      2006: padded(year, 4),
      '002': padded(dayOfYear, 3),
      15: padded(hour, 2),
      _2: String(day).padStart(2),
      PM: half,
      pm: half.toLowerCase(),
    };
    return others[field as keyof typeof others];
  });
}

function formatOffset(minutes: number, field: string): string {
  if (minutes === 0 && field.startsWith('Z')) return 'Z';
  const clock = new Date(Math.abs(minutes) * 60_000).toISOString();
  return (
    (minutes < 0 ? '-' : '+') + field.slice(1).replace('00', clock.slice(14, 16)).replace('07', clock.slice(11, 13))
  );
}

export function parseTime(layout: string, text: string): Time | undefined {
  const fields = layout.match(LAYOUT_FIELD) ?? [];
  const patterns = layout
    .split(LAYOUT_FIELD)
    .map((literal, index) => literal.replace(/\W/g, '\\$&') + patternOf(fields[index]));
  const match = new RegExp(`^${patterns.join('')}$`).exec(text);
  if (!match) return undefined;
  const read = (field: RegExp): string | undefined => match.slice(1)[fields.findIndex((name) => field.test(name))];
  const number = (field: RegExp, absent = 0): number => Number(read(field) ?? absent);
  const monthName = read(/^Jan/);
  const month = monthName ? MONTHS.findIndex((name) => name.startsWith(monthName)) : number(/^0?1$/, 1) - 1;
  const year = read(/^06$/) ? 1969 + ((number(/^06$/) + 31) % 100) : number(/^2006$/);
  const hour = number(/^15$/) + (number(/^0?3$/) % 12) + (read(/^pm$/i)?.toUpperCase() === 'PM' ? 12 : 0);
  const date = new Date(Date.UTC(2000, 0, 1, hour, number(/^0?4$/), number(/^0?5$/)));
  date.setUTCFullYear(year, month, number(/^[0_]?2$/, 1));
  if (date.getUTCMonth() !== month || hour > 23) return undefined;
  const offsetMinutes = parseOffset(read(/^[-Z]/) ?? '');
  const zone = read(/^MST$/) ?? (offsetMinutes ? formatOffset(offsetMinutes, '-0700') : 'UTC');
  return { milliseconds: date.getTime() - offsetMinutes * 60_000, offsetMinutes, zone };
}

function patternOf(field: string | undefined): string {
  if (field === undefined) return '';
  if (/^[-Z]/.test(field)) return String.raw`(Z|[-+]\d\d(?::?\d\d)?)`;
  if (/^[.,]/.test(field)) return String.raw`([.,]\d{1,9})?`;
  if (/^[a-z]/i.test(field)) return '([A-Za-z]{2,9})';
  const digits = /^(0|2006)/.test(field) ? `( ?\\d{${field.length}})` : String.raw`( ?\d\d?)`;
  return /^0?5$/.test(field) ? String.raw`${digits}(?:\.\d{1,9})?` : digits;
}

const UNITS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** In milliseconds. */
export function parseDuration(text: string): number | undefined {
  if (text === '0') return 0;
  if (!/^[-+]?([\d.]{1,20}([nu\xB5m]?s|m|h)){1,20}$/.test(text)) return undefined;
  const terms = Array.from(
    text.matchAll(/([\d.]+)([^\d.]+)/g),
    ([, count, unit = '']) => Number(count) * (UNITS[unit] ?? 0),
  );
  return (text.startsWith('-') ? -1 : 1) * terms.reduce((sum, term) => sum + term);
}

export function formatDuration(wholeSeconds: number): string {
  const seconds = Math.abs(wholeSeconds);
  const hours = seconds >= 3600 ? `${Math.floor(seconds / 3600)}h` : '';
  const minutes = seconds >= 60 ? `${Math.floor(seconds / 60) % 60}m` : '';
  return `${wholeSeconds < 0 ? '-' : ''}${hours}${minutes}${seconds % 60}s`;
}
